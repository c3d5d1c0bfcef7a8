#include <neonpool/opencl.h>

#include <iostream>
#include <vector>

int fail(const neonpool::Status& status) {
  std::cerr << status.message() << '\n';
  return 1;
}

int main() {
  const auto device = neonpool::opencl::Device::open();
  if (!device) return fail(device.status());
  const auto plan = neonpool::opencl::Plan::create(
      *device, {.op = neonpool::Op::max, .shape = {1, 1, 4}, .kernel = {2}});
  if (!plan) return fail(plan.status());
  const std::vector<float> input = {1, 4, 3, 2};
  std::vector<float> output(2);
  if (const auto status = plan->run({input.data(), output.data()}); !status) return fail(status);
  std::cout << output[0] << ' ' << output[1] << '\n';  // 4 3
}
