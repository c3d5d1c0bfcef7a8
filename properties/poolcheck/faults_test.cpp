// Tests the tester: planted faults must be found, shrunk, told apart, and never excused.
#include <fmt/format.h>

#include <map>
#include <nlohmann/json.hpp>
#include <regex>

#include "harness/cases/case_file.h"
#include "plugins/planted/catalogue.h"
#include "properties/poolcheck/program_test.h"

namespace poolcheck {
namespace {

using nlohmann::json;

class Planted : public ProgramTest {
 protected:
  /// The JSON summary of a run on the kernels whose names start with a match.
  json verify(const std::string& kernels, const std::string& flags, int code = 1) {
    last =
        shell(fmt::format("rm -rf failures; poolcheck verify --plugin \"$PLANTED\" --kernel "
                          "'^planted/({})' --timeout 0.3 --json summary.json {}",
                          kernels, flags));
    EXPECT_EQ(last.code, code) << last.out << last.err;
    return json::parse(read("summary.json"));
  }

  /// The one report of a run on one kernel.
  json report(const std::string& kernel, const std::string& flags = "--seed 1 --cases 800") {
    const json failures = verify(kernel + "$", flags)["failures"];
    EXPECT_EQ(failures.size(), 1U) << last.out;
    return failures.at(0);
  }

  static std::string signatures(const json& summary) {
    std::string text;
    for (const json& failure : summary["failures"]) {
      text += failure["signature"].get<std::string>() + "\n";
    }
    return text;
  }

  Printed last;
};

constexpr const char* kSmallest = POOLCHECK_SOURCE "/plugins/planted/smallest.jsonl";

TEST_F(Planted, EachSmallestExampleFails) {
  if (!kGuardsMalloc) GTEST_SKIP() << "the sanitizer has malloc";
  const auto examples = read_cases(kSmallest);
  ASSERT_EQ(examples.size(), planted::kFaults.size() - 1) << "all but the one that is not steady";
  for (const StoredCase& example : examples) {
    write("case.json", case_text(example));
    const Printed outcome = shell(fmt::format(
        "poolcheck replay --plugin \"$PLANTED\" --kernel '^{}$' --timeout 0.2 case.json",
        example.failure.kernel));
    EXPECT_EQ(outcome.code, 1);
    EXPECT_TRUE(contains(outcome.out, example.failure.kernel + " " + example.failure.symptom));
  }
}

constexpr const char* kEachFault = "(?!sound|idle)[^+]*$";

TEST_F(Planted, AllAreFoundAndShrunk) {
  if (!kGuardsMalloc) GTEST_SKIP() << "the sanitizer has malloc";
  const json summary = verify(kEachFault, "--fail-fast --seed 1");
  for (const json& kernel : summary["kernels"]) EXPECT_EQ(kernel["failed"], 1) << kernel["name"];
  ASSERT_EQ(summary["failures"].size(), planted::kFaults.size());

  std::size_t small = 0;
  const auto examples = read_cases(kSmallest);
  for (const StoredCase& example : examples) {
    for (const json& failure : summary["failures"]) {
      if (failure["kernel"] == example.failure.kernel)
        small += failure["elements"] <= 2 * example.input.size() ? 1 : 0;
    }
  }
  EXPECT_GE(100 * small, 95 * examples.size());
}

TEST_F(Planted, EachPropertyFailsOnItsOwn) {
  const std::pair<const char*, const char*> pairs[] = {
      {"reference", "truncated_mean$"},
      {"memory", "reads_gaps"},
      {"memory", "padded_index_unwritten"},
      {"indices", "flat_index_counts_padding"},
      {"unpool_round_trip", "unpool_fills"},
      {"padding_exclusion", "max_padded"},
      {"padding_exclusion", "padding_is_code"},
      {"padding_exclusion", "exclude_padding_ignored"},
      {"every_tap", "tap_4097"},
      {"inf_limit", "inf_limit_ignored"},
      {"layouts", "tail_at_17"},
      {"independence", "third_item"},
      {"independence", "nan_elsewhere"},
      {"threads", "threads_reorder"},
      {"reuse", "first_pointers_kept"},
      {"machine_state", "resets_rounding_mode"}};
  for (const auto& [property, kernel] : pairs) {
    const json summary =
        verify(kernel, fmt::format("--seed 1 --fail-fast --property {}", property));
    ASSERT_EQ(summary["failures"].size(), 1) << kernel;
    EXPECT_EQ(summary["failures"][0]["property"], property) << kernel;
  }
}

TEST_F(Planted, ASoundKernelAndDeclaredConventionsPass) {
  verify("sound|declared", "--seed 1 --cases 3500", 0);
  EXPECT_TRUE(contains(last.out, "declares nan_unspecified"));
  EXPECT_TRUE(contains(last.out, "declares code_slack=0.5"));
}

TEST_F(Planted, StrictIgnoresEachConvention) {
  EXPECT_EQ(verify("declared", "--seed 1 --strict --fail-fast")["failures"].size(), 6);
}

TEST_F(Planted, NoConventionHidesAWindowADivisorAnIndexOrAWrite) {
  EXPECT_EQ(verify("excused", "--seed 1 --fail-fast")["failures"].size(), 5);
}

TEST_F(Planted, ACommonFaultHidesNoOtherAndKnownOnesPass) {
  const std::string kernel = "truncated_mean\\+";
  const std::string found = signatures(verify(kernel, "--seed 1 --cases 1000"));
  for (const char* fault :
       {"rounding avg u8 \\w+\n", "wrong_value avg u8 \\w+ padding zero_point\n",
        "wrong_value avg u8 \\w+ overhang\n", "wrong_value avg u8 \\w+ large_window\n"}) {
    EXPECT_TRUE(std::regex_search(found, std::regex(fault))) << fault << " is not in " << found;
  }
  write(
      "known",
      "\xEF\xBB\xBF# Why.\r\n\r\nplanted/* rounding\r\nplanted/* wrong_value padding # And so on.");
  verify(kernel, "--seed 1 --cases 400 --known known");
  EXPECT_TRUE(contains(last.out, "KNOWN  reference"));
  EXPECT_TRUE(contains(last.out, "failure: planted/"));
  verify(kernel, "--seed 1 --cases 1000 --write-known known");
  write("known", read("known") + "other crash\n");
  verify(kernel, "--seed 2 --cases 1000 --known known", 0);
  EXPECT_TRUE(contains(last.out, "known, but not seen in this run: other crash"));
}

TEST_F(Planted, AFaultOfManyFormsIsOneReportAndOneFile) {
  const json failure = report("row_pitch_ignored");
  EXPECT_GT(failure["forms"].size(), 3U);
  EXPECT_EQ(failure["symptom"], "wrong_value");
  EXPECT_TRUE(contains(last.out, "\n  also as:  "));
  EXPECT_EQ(shell("echo failures/*").out, failure["file"].get<std::string>() + "\n");
}

TEST_F(Planted, TheGuidesFaultIsOneReport) {
  const Printed outcome = expect(R"(
      sed 's/x >= w.input/x > w.input/' "$SOURCE"/plugins/example/my_pooling.c >my.c
      cc -O2 -shared -fPIC -I "$SOURCE"/kernels/include my.c -o my.so
      poolcheck verify --plugin my.so --seed 1 --cases 2000)",
                                 1, " 1 failure ");
  EXPECT_TRUE(contains(outcome.out, "needs:  padding\n"));
}

TEST_F(Planted, AListFromOneSeedStillFailsOnANewFault) {
  for (const std::string fault : {"padding_is_code_0", "truncated_mean", "overhang_counted"}) {
    verify(fault + "$", "--seed 1 --cases 800 --write-known known");
    verify(fault + "$", "--seed 2 --cases 800 --known known", 0);
    // This kernel has that fault and three more.
    shell("sed -i 's|^planted/[^ ]*|planted/*|' known");
    verify("truncated_mean\\+", "--seed 2 --cases 1000 --known known");
    EXPECT_TRUE(contains(last.out, "KNOWN"));
    EXPECT_TRUE(contains(last.out, "large_window  ("));
  }
}

TEST_F(Planted, AReportSaysWhatTheFailureNeeds) {
  const std::pair<const char*, const char*> needs[] = {
      {"aligned_path_drops_a_tap", "pointers aligned to 64 bytes"},
      {"ratio_past_256_wraps", "input scale / output scale above about 256"},
      {"threads_past_32_unused", "33 threads"},
      {"tail_at_17_channels", "17 channels"},
      {"leaves_flush_to_zero", "f16"},
      {"stride_in_32_bits", "a stride past 2^32 elements"}};
  for (const auto& [kernel, need] : needs) {
    EXPECT_TRUE(contains(report(kernel)["needs"].dump(), json(need).dump())) << kernel;
  }
}

TEST_F(Planted, FailuresThatDoNotRecurAreOneReportWithTheirWindow) {
  const json failure = report("fails_every_300th_run", "--seed 1 --cases 2000");
  EXPECT_GT(failure["cases"], 3);
  EXPECT_TRUE(contains(last.out, "does not always fail"));
  EXPECT_TRUE(contains(last.out, "window at ("));
  EXPECT_TRUE(contains(last.out, ", got "));
}

TEST_F(Planted, CopiedPoisonIsNotCalledUnwritten) {
  write("case.json", R"({"op": "max", "type": "u8", "layout": "nchw", "shape": [1, 1, 2, 1],
      "kernel": [1, 1], "input": [1, 2], "failure": {"input_gaps": [0, 0, 1, 0]}})");
  const Printed outcome =
      shell("poolcheck replay --plugin \"$PLANTED\" --kernel row_pitch case.json");
  EXPECT_TRUE(contains(outcome.out, "expected 2, got 123, which is poison from outside the input"));
  EXPECT_FALSE(contains(outcome.out, "unwritten"));
}

TEST_F(Planted, DamageIsBlamedOnTheKernelThatDidIt) {
  const json summary =
      verify("sound|leaves_|scratch_overrun|clobbers", "--seed 1 --cases 1500 --jobs 1");
  EXPECT_EQ(summary["failures"].size(), 4U);
  EXPECT_FALSE(contains(signatures(summary), "sound"));
}

// Under AddressSanitizer, the report of the overrun outlasts this timeout.
TEST_F(Planted, ACrashThatIsSlowToReportIsNoHang) {
  last = shell(
      "poolcheck verify --plugin \"$PLANTED\" --kernel scratch_overrun --seed 1 --cases 1 "
      "--timeout 0.1");
  EXPECT_EQ(last.code, 1);
  EXPECT_TRUE(contains(last.out, "failure: planted/scratch_overrun "));
  EXPECT_FALSE(contains(last.out, "no result after")) << last.out;
}

TEST_F(Planted, AKernelGetsAsManyCasesAmongOthersAsAlone) {
  const json alone = verify("declared.last_tie", "--seed 1 --shard 0/50", 0)["kernels"][0];
  EXPECT_EQ(alone["cases"], 100);
  EXPECT_EQ(verify("declared", "--seed 1 --shard 0/50", 0)["kernels"][2], alone);
  EXPECT_TRUE(contains(last.out, "never got: planted/declared+last_tie_in_body supports "));
}

TEST_F(Planted, JobsChangeNothingAndShardsAddUp) {
  const auto run = [&](const std::string& flags) {
    json summary = verify("max_from_zero|overhang|cache_key", "--seed 5 --cases 601 " + flags);
    summary.erase("seconds");
    return summary;
  };
  const json whole = run("--jobs 1");
  EXPECT_EQ(run("--jobs 3"), whole);
  const json first = run("--shard 0/2");
  const json second = run("--shard 1/2");
  for (const auto& [name, count] : whole["generated"].items()) {
    EXPECT_EQ(first["generated"][name].get<int>() + second["generated"][name].get<int>(), count)
        << name;
  }
}

TEST_F(Planted, ANarrowKernelGetsVariedCases) {
  write("known", "* wrong_value\n* lost_nan\n* not_finite\n* lost_infinity\n* zero_sign");
  const json summary = verify("block_of_32", "--seed 3 --cases 500 --known known", 0);
  EXPECT_EQ(summary["cases"], 500);
  for (const char* trait : {"batch", "many_channels", "several_windows", "nan", "misaligned"}) {
    EXPECT_GE(summary["generated"][trait], 15) << trait;
  }
}

}  // namespace
}  // namespace poolcheck
