#include "kernels/src/common/catalog.h"

#include <vector>

#include "kernels/src/common/cpu.h"

namespace neonpool {
namespace detail {

// InstructionSets.cmake writes one such line for each instruction set that it builds, and a like
// one for kernels that serve other types than the rest of their set.
#define NEONPOOL_FURTHER_KERNELS NEONPOOL_INSTRUCTION_SET
#define NEONPOOL_INSTRUCTION_SET(isa, prefix, backend, is_available) \
  namespace isa {                                                    \
  extern const KernelSet kKernelSet;                                 \
  }
#include "instruction_sets.inc"
#undef NEONPOOL_INSTRUCTION_SET

namespace {

struct Catalog {
  std::vector<KernelInfo> infos;
  std::vector<Row> rows;

  Catalog() {
#define NEONPOOL_INSTRUCTION_SET(isa, prefix, backend, is_available) \
  add(prefix, Backend::backend, isa::kKernelSet, cpu::is_available());
#include "instruction_sets.inc"
#undef NEONPOOL_INSTRUCTION_SET
    for (std::size_t i = 0; i < rows.size(); ++i) rows[i].info = &infos[i];
  }

  void add(const std::string& prefix, Backend backend, const KernelSet& set, bool available) {
    for (const Kernel* kernel : set.kernels) {
      infos.push_back({.name = prefix + kernel->name, .backend = backend, .available = available});
      rows.push_back({.set = &set, .kernel = kernel});
    }
  }
};

const Catalog& catalog() {
  static const Catalog instance;
  return instance;
}

}  // namespace

std::span<const Row> rows() { return catalog().rows; }

}  // namespace detail

std::span<const KernelInfo> kernels() { return detail::catalog().infos; }

std::string_view name(Backend backend) {
  switch (backend) {
    case Backend::neon: return "neon";
    case Backend::avx2: return "avx2";
    case Backend::portable: break;
  }
  return "portable";
}

std::string_view version() { return NEONPOOL_VERSION; }

}  // namespace neonpool
