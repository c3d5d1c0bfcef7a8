// What this CPU can run. InstructionSets.cmake names one of these for each instruction set.
#pragma once

namespace neonpool::detail::cpu {

/// What the compiler assumes of every CPU of its target. On AArch64 that includes NEON.
inline bool has_baseline() { return true; }

/// NEON's arithmetic on FP16, from Armv8.2.
bool has_neon_fp16();

/// NEON's multiply-adds from FP16 to FP32, from Armv8.4 and on some earlier cores.
bool has_neon_fhm();

/// AVX2, FMA and F16C.
bool has_avx2();

}  // namespace neonpool::detail::cpu
