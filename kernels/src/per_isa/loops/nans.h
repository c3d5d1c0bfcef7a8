// A quick look for NaN among the outputs of a tile.
#pragma once

#include "kernels/src/per_isa/loops/cover.h"
#include "kernels/src/per_isa/loops/reducers.h"

namespace neonpool::detail::NEONPOOL_ISA {

template <Type kType>
NEONPOOL_FLATTEN bool wrote_nan(const Job& job) {
  using R = Max<kType>;
  using T = typename R::T;
  constexpr int kBlock = kTuning.block_vectors;
  constexpr Int kBlockBytes = Int{kBlock} * kVectorBytes;
  Nest<1> nest = output_nest(job.problem, job.tile);
  const Int lanes = std::exchange(nest.lanes.count, 1), bytes = lanes * sizeof(T);
  Vecs<typename R::A, kBlock> highest{};
  for_each_output(nest, [&](Offsets<1> at) {
    const In line = job.output + at.at[0];
    Int done = 0;
    for (; done + kBlockBytes <= bytes; done += kBlockBytes)
      highest = R::merge(highest, R::lift(load<T, kBlock>(line + done)));
    for (; done < bytes; done += kVectorBytes) {
      Vecs<T, 1> x = load_up_to<T, 1>(line + max(min(done, bytes - kVectorBytes), 0), lanes);
      replace(highest, 0, R::merge(slice<1>(highest, 0), R::lift(x)));
    }
  });
  return any_bit(R::is_nan(R::finish(highest)));
}

}  // namespace neonpool::detail::NEONPOOL_ISA
