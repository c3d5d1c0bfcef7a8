// Whatever a plug-in does to its process, the verdict is right. These run under the emulator too.
#include "properties/poolcheck/program_test.h"

namespace poolcheck {
namespace {

class Isolation : public ProgramTest {
 protected:
  const std::string unruly = " --plugin \"$PLUGINS\"/unruly.so ";
  const std::string planted = "poolcheck verify --plugin \"$PLANTED\" --seed 1 --fail-fast ";
};

TEST_F(Isolation, CrashesAndHangsAreSurvived) {
  const Printed outcome = expect(planted + "--kernel 'd/(reads_whole|hangs|crash)' --timeout 0.5",
                                 1, "no result after");
  EXPECT_TRUE(contains(outcome.out, "nhwc 1x1x1 k=1\n  touched byte 1 after the input"));
  EXPECT_TRUE(contains(outcome.out, "k=1 s=3\n  the process ended with signal 6"));
}

TEST_F(Isolation, TheCpuMustBeLeftAsItWasFound) {
  const std::string out =
      expect(planted + "--kernel 'd/(clobbers|leaves_|resets_)'", 1, "4 failures").out;
#ifdef __aarch64__
  EXPECT_TRUE(contains(out, "changed the callee-saved register d15 in the kernel"));
#else
  EXPECT_TRUE(contains(out, "changed the callee-saved register r15 in the kernel"));
#endif
  EXPECT_TRUE(contains(out, "\n  changed the rounding mode in the kernel"));
  EXPECT_TRUE(contains(out, "\n  changed flush to zero in the kernel"));
  EXPECT_TRUE(contains(out, "rounding towards zero, it changed the rounding mode"));
}

TEST_F(Isolation, InputsAndThePluginsOwnMemoryAreGuarded) {
  const std::string out =
      expect(planted + "--kernel 'd/(borrows|repacked|stride_in)'", 1, "3 failures").out;
  EXPECT_TRUE(contains(out, "wrote to its input"));
  EXPECT_TRUE(contains(out, "after a block of 1 bytes that it allocated"));
  EXPECT_TRUE(contains(out, "a stride past 2^32 elements"));
}

TEST_F(Isolation, ItsMallocIsGuardedToo) {
  if (!kGuardsMalloc) GTEST_SKIP() << "the sanitizer has malloc";
  const std::string out =
      expect(planted + "--kernel 'd/(leaks_scr|scratch_over|uninitialized)'", 1, "4 failures").out;
  EXPECT_TRUE(contains(out, "leaves 24 more bytes allocated"));
  EXPECT_TRUE(contains(out, "touched byte 3 after a block of 1 bytes"));
}

TEST_F(Isolation, StagingWithoutOurAllocatorIsNamed) {
  expect("poolcheck verify --cases 30" + unruly, 0, "unruly/copy may have copied its tensors");
}

TEST_F(Isolation, APluginThatTurnsOnFlushToZeroFoolsNobody) {
  const std::string verify = "poolcheck verify --seed 1 --plugin \"$PLUGINS\"/fast_math.so ";
  expect(verify + "--kernel sound --cases 300", 0, "PASSED");
  expect(verify + "--kernel d/subnormals_flushed --fail-fast", 1, "subnormal");
  expect(
      "poolcheck replay --plugin \"$PLUGINS\"/fast_math.so --kernel d/subnormals_flushed failures",
      1, "cases that failed: 1");
}

TEST_F(Isolation, LeavingOrHangingOutsideACaseIsAnError) {
  const std::pair<std::string, std::string> causes[] = {
      {"load exit", "unruly.so: the process ended with exit code 0 while loading"},
      {"entry exit", "unruly.so: the process ended with exit code 0 while loading"},
      {"entry abort", "signal 6 (Aborted) while loading"},
      {"entry hang", "unruly.so: no result after 3.0 s while loading"},
      {"supports exit", "exit code 0 in supports"},
      {"supports abort", "kernel unruly/copy, asked about "},
      {"supports sleep", "no result after 0.2 s in supports"}};
  for (const auto& [order, message] : causes) {
    // Under a sanitizer and an emulator, even an exit can outlast the short timeout.
    const char* timeout = message.find("no result") != std::string::npos ? "0.2" : "20";
    expect("UNRULY='" + order + "' poolcheck verify --seconds 1 --timeout " + timeout + unruly, 2,
           message);
  }
}

TEST_F(Isolation, AnInterruptEndsAPluginThatHangsAsItLoads) {
  const Printed outcome =
      expect("UNRULY='entry interrupt sleep' poolcheck verify" + unruly, 130, "interrupted");
  EXPECT_FALSE(contains(outcome.out + outcome.err, "no result after"));
}

TEST_F(Isolation, WhatAPluginPrintsStaysOutOfTheResults) {
  write("case.json", R"({"op": "max", "type": "u8", "layout": "nchw", "shape": [1, 3, 1],
                         "kernel": [1], "input": [1, 2, 3]})");
  for (const std::string place : {"entry", "supports"}) {
    EXPECT_EQ(
        expect("UNRULY='" + place + " print' poolcheck run case.json" + unruly, 0, "hello").out,
        "{\"kernel\":\"unruly/copy\",\"shape\":[1,3,1],\"output\":[1,2,3]}\n");
  }
}

TEST_F(Isolation, CorrectKernelsWithThreadsCachesAndCopiesPass) {
  const std::string cases = kEmulated ? "400" : "4000";
  expect("poolcheck verify --seed 1 --plugin \"$PLUGINS\"/correct.so --cases " + cases, 0,
         "PASSED");
}

}  // namespace
}  // namespace poolcheck
