#include <neonpool/plugin.h>

#include <string>

// Runs the named kernel, or else the first that supports the problem. Returns the error, if any.
inline std::string run(const poolcheck_problem& d, const std::string& name, int threads,
                       const poolcheck_tensors& tensors) {
  const poolcheck_plugin& plugin = *poolcheck_plugin_entry();
  const poolcheck_kernel* kernel = nullptr;
  for (const auto* k = plugin.kernels; k != plugin.kernels + plugin.kernel_count; ++k) {
    if (k->supports(&d) && (!kernel || name == std::string(plugin.name) + "/" + k->name)) {
      kernel = k;
    }
  }
  if (!kernel) return "no kernel supports the problem";
  if (d.batch == 0) return "";
  void* state = nullptr;
  const char* error = kernel->prepare ? kernel->prepare(&d, threads, &state) : nullptr;
  if (error) return error;
  for (poolcheck_step* step : {kernel->stage, kernel->run, kernel->collect}) {
    if (step && !error) error = step(&d, &tensors, state);
  }
  const std::string message = error ? error : "";
  if (kernel->prepare && kernel->destroy) kernel->destroy(state);
  return message;
}
