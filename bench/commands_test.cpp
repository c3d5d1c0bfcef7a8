// Runs the program as its users do.
#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "bench/report/document.h"
#include "bench/results/result_file.h"
#include "harness/io/files.h"
#include "harness/os/machine.h"
#include "harness/testing/support.h"

namespace poolbench {
namespace {

using harness::contains;
using harness::Refusals;

namespace fs = std::filesystem;

// 100 rows of output, so that the planted plug-in can repeat 3% of them.
const std::string kLayer = " 'max f32 nhwc 1x8x200x16 k=2x2' ";
const std::string kBrief = " --passes 2 --repetitions 2 --sample-ms 1 ";
const std::string kPlanted = " --plugin '" POOLBENCH_BUILD "/tests/planted_timing.so' ";

class Poolbench : public testing::Test {
 protected:
  /// Runs a shell command in the test's folder, and keeps all that it printed.
  int shell(const std::string& command) {
    const auto [code, out, err] =
        scratch_.shell("PATH='" POOLBENCH_BUILD "/bin':$PATH\n" + command);
    printed_ = out + err;
    return code;
  }

  Row row(const std::string& file, const std::string& library, std::size_t skip = 0) const {
    for (const Row& each : read_results(folder_ / file).rows) {
      if (each.library == library && skip-- == 0) return each;
    }
    throw std::runtime_error("no row for " + library);
  }

  const harness::ScratchFolder scratch_;
  const fs::path& folder_ = scratch_.path;
  std::string printed_;
};

TEST_F(Poolbench, TimesEachLibraryAndReports) {
  ASSERT_EQ(shell("poolbench run --out r.json --benchmark-out g.json --planning" + kBrief +
                  kPlanted + kLayer + "'l2 u8 nchw 1x3x9 k=2'"),
            0)
      << printed_;
  for (const char* library : {"neonpool", "planted", "stream"}) {
    EXPECT_GE(row("r.json", library).samples.size(), 2);
    // The reader moves a number with few bits by its last one, in case it is a false tie of FP32.
    EXPECT_DOUBLE_EQ(row("r.json", library).value, quantile(row("r.json", library).samples, 0.5));
  }
  EXPECT_GT(row("r.json", "neonpool").planning, 0);
  EXPECT_EQ(row("r.json", "planted", 1).outcome, Outcome::unsupported);
  EXPECT_TRUE(contains(printed_, "neonpool/ours"));
  EXPECT_TRUE(contains(harness::read_file(folder_ / "g.json"), "\"cpu_time\""));
  EXPECT_EQ(shell("poolbench compare r.json r.json --out c.md && grep -q 'No regression' c.md"), 0);
  EXPECT_EQ(shell("for to in html md csv; do poolbench report r.json --out a/r.$to; done; "
                  "test $(grep -l planted a/* | wc -l) = 3"),
            0);
}

TEST_F(Poolbench, TotalsEachModel) {
  harness::write_file(folder_ / "s.json", R"({"layers": [
      {"model": "net", "count": 3, "descriptor": "max f32 nhwc 1x8x4x4 k=2x2"},
      {"model": "net", "descriptor": "avg f32 nhwc 1x8x4x4 global"}]})");
  const std::string run = "poolbench run --suite s.json --library neonpool --out r.json" + kBrief;
  ASSERT_EQ(shell(run), 0) << printed_;
  const double total = 3 * row("r.json", "neonpool").value + row("r.json", "neonpool", 1).value;
  EXPECT_TRUE(contains(printed_, "net    neonpool  " + value_text(Metric::time, total)));
  ASSERT_EQ(shell(run + "--filter max"), 0) << printed_;
  EXPECT_TRUE(contains(printed_, "ran 3 of 4 layers"));
  EXPECT_EQ(shell("poolbench report r.json --ours mine"), 2);
  EXPECT_TRUE(contains(printed_, "\"mine\" is in none of these files, which have neonpool"));
}

TEST_F(Poolbench, RecordsTheCommitOfThePlugInsCheckout) {
  ASSERT_EQ(shell("git init -q mine && cp '" POOLBENCH_BUILD
                  "/tests/planted_timing.so' mine && cd mine && "
                  "git -c user.name=a -c user.email=a@example.com commit -qm a --allow-empty && "
                  "git rev-parse HEAD"),
            0)
      << printed_;
  const std::string commit = printed_.substr(0, 10);
  const std::string run =
      "poolbench run --plugin mine/planted_timing.so --library planted --out r.json" + kBrief +
      kLayer;
  ASSERT_EQ(shell(run), 0) << printed_;
  EXPECT_EQ(read_results(folder_ / "r.json").about("user_commit"), commit);
  ASSERT_EQ(shell(run + "--commit v2"), 0);
  EXPECT_TRUE(contains(printed_, "your commit v2"));
}

TEST_F(Poolbench, RunsViewsUnpoolingAndThreads) {
  EXPECT_EQ(
      shell(
          "poolbench run --check 0 --threads 2 --backend portable" + kBrief +
          "'avg s8 nchw 2x2x9 k=2 in_strides=40x20x1 out_strides=16x8x1' "
          "'unpool f16 {nhwc,nchw} 1x3x4x5 {indices=flat,k=2x2 ceil indices=kernel} out=1x3x7x10'"),
      0)
      << printed_;
  EXPECT_TRUE(contains(printed_, "Time, portable, 2 threads"));
}

TEST_F(Poolbench, AWrongResultIsNeverMeasured) {
  EXPECT_EQ(shell("PLANTED=last_row poolbench run --out r.json" + kBrief + kPlanted + kLayer), 1);
  EXPECT_EQ(row("r.json", "planted").outcome, Outcome::wrong);
  EXPECT_TRUE(contains(printed_, "element 6336 is"));
  EXPECT_EQ(shell("PLANTED=error poolbench run" + kBrief + kPlanted + kLayer), 1);
  EXPECT_TRUE(contains(printed_, "out of luck"));
}

TEST_F(Poolbench, GoesOnAfterACrash) {
  EXPECT_EQ(shell("PLANTED=crash poolbench run --out r.json 'max f32 nhwc 1x{2..4}x4x4 k=2x2'" +
                  kBrief + kPlanted),
            1);
  EXPECT_TRUE(row("r.json", "planted", 1).descriptor.starts_with("max f32 nhwc 1x4x"));
  EXPECT_EQ(row("r.json", "planted", 2).detail, "run crashed: Aborted");
  EXPECT_TRUE(row("r.json", "neonpool", 2).measured());
}

TEST_F(Poolbench, ComparesIndicesOfEveryType) {
  const std::string run =
      "poolbench run 'max u8 nhwc 1x8x40x40 k=4x4 indices=kernel'" + kBrief + kPlanted;
  // The plug-in takes the last of equal maxima, and declares so.
  EXPECT_EQ(shell(run), 0) << printed_;
  EXPECT_EQ(shell("PLANTED=index " + run), 1);
  EXPECT_TRUE(contains(printed_, "wrong: against the reference: index"));
}

TEST_F(Poolbench, APlugInThatHangsOrExitsHasFailed) {
  const std::string run = " poolbench run --timeout 2 --out r.json --library neonpool,planted" +
                          kBrief + kPlanted + kLayer;
  const Refusals flaws{{"hang", "did not return within 2 s"}, {"exit", "ended the process"}};
  for (const auto& [flaw, cause] : flaws) {
    EXPECT_EQ(shell(fmt::format("PLANTED='{} in entry' {}", flaw, run)), 2);
    EXPECT_TRUE(contains(printed_, "planted_timing.so"));
    for (const char* step : {"supports", "prepare", "run", "destroy"}) {
      EXPECT_EQ(shell(fmt::format("PLANTED='{} in {}' {}", flaw, step, run)), 1) << printed_;
      EXPECT_TRUE(contains(row("r.json", "planted").detail, fmt::format("{} {}", step, cause)));
      EXPECT_TRUE(row("r.json", "neonpool").measured());
    }
  }
}

TEST_F(Poolbench, WhatAPlugInPrintsStaysOutOfTheResults) {
  for (const char* step : {"entry", "supports", "run"}) {
    const auto [code, out, err] = scratch_.shell(fmt::format(
        "PLANTED='print in {}' '" POOLBENCH_BUILD "/bin/poolbench' run --library planted {}", step,
        kBrief + kPlanted + kLayer));
    EXPECT_EQ(code, 0) << err;
    EXPECT_TRUE(contains(err, "chatter"));
    EXPECT_FALSE(contains(out, "chatter"));
  }
}

TEST_F(Poolbench, SkipsAPeerThatDoesNotLoad) {
  ASSERT_EQ(shell("mkdir -p bin lib/neonpool && cp \"$(type -P poolbench)\" bin && echo no "
                  ">lib/neonpool/acl.so && "
                  "cp '" POOLBENCH_BUILD "/tests/planted_timing.so' lib/neonpool/onednn.so"),
            0);
  EXPECT_EQ(shell("PLANTED='exit in entry' bin/poolbench run" + kBrief + kLayer), 0) << printed_;
  EXPECT_TRUE(contains(printed_, "note: skipping acl"));
  EXPECT_TRUE(contains(printed_, "note: skipping onednn"));
  EXPECT_EQ(shell("bin/poolbench run --library acl" + kBrief + kLayer), 2);
}

TEST_F(Poolbench, NamesTheCpuThatItIsPinnedTo) {
  const int cpu = harness::cpus_by_power().back().back();
  ASSERT_EQ(shell(fmt::format("poolbench run --library neonpool --out r.json --cpu {}", cpu) +
                  kBrief + kLayer),
            0)
      << printed_;
  const Results results = read_results(folder_ / "r.json");
  EXPECT_EQ(results.about("pinned_to"), std::to_string(cpu));
  EXPECT_EQ(results.about("cpu"), harness::cpu_name(cpu));
}

TEST_F(Poolbench, GoesOnFromItsJournal) {
  const std::string run =
      " poolbench run --journal j --out r.json --library neonpool,planted --passes 1 --timeout 600 "
      "'max f32 nhwc 1x{2..4}x4x4 k=2x2'" +
      kPlanted;
  const std::string interrupted =
      "PLANTED=third_hangs" + run +
      " & while kill -0 $! && ! grep -qs 'finished.*1x3x4' j; do sleep 0.05; done; kill $!; wait";
  ASSERT_EQ(shell(interrupted + "; printf '{\"row\": {\"desc' >>j"), 0);
  // The plug-in would now crash on the second configuration, if that were measured again.
  ASSERT_EQ(shell("PLANTED=crash" + run), 0) << printed_;
  EXPECT_TRUE(contains(printed_, "2 of 3 measured"));
  EXPECT_EQ(read_results(folder_ / "r.json").rows.size(), 6);
  EXPECT_FALSE(exists(folder_ / "j"));

  ASSERT_EQ(shell(interrupted), 0);
  EXPECT_EQ(shell("PLANTED=crash" + run + " --repetitions 3"), 1);
  EXPECT_TRUE(contains(printed_, "starting anew"));

  harness::write_file(folder_ / "j", "mine");
  EXPECT_EQ(shell(run), 2);
  EXPECT_EQ(harness::read_file(folder_ / "j"), "mine");
}

TEST_F(Poolbench, BadUsageNamesItsCause) {
  const Refusals refusals{
      {"", "subcommand"},
      {"run 'max f32 nhwc 1x1x4 k=9'", "kernel"},
      {"run --metric watts", "watts"},
      {"run --metric time,cycles", "a run of its own"},
      {"run --cpu 99999", "--cpu 99999 is not available"},
      {"run --threads 0", "--threads"},
      {"run --metric cycles --threads 2", "--threads"},
      {"run --metric instructions --guest none", "none is not there"},
      {"run --library nobody" + kLayer, "nobody"},
      {"run --kernel nothing" + kLayer, "nothing"},
      {"run --plugin none.so" + kLayer, "none.so"},
      {"run --passes 1 --library planted 'l2 u8 nchw 1x3x9 k=2'" + kPlanted,
       "nothing was measured"},
      {"run --limit elements=9" + kLayer, "--limit elements"},
      {"run --out .", "it is a folder"},
      {"run --out /dev/full --library neonpool" + kBrief + kLayer, "No space left"},
      {"report none.json", "none.json"},
      {"report r.json --out r.pdf", ".html, .md or .csv"},
      {"compare a.json b.json --out ./a.json", "would replace a.json"}};
  for (const auto& [arguments, cause] : refusals) {
    EXPECT_EQ(shell("poolbench " + arguments), 2) << arguments;
    EXPECT_TRUE(contains(printed_, cause));
  }
  EXPECT_TRUE(fs::is_empty(folder_));
}

TEST_F(Poolbench, ASuiteFileGetsLessMemoryThanTheCommandLine) {
  harness::write_file(folder_ / "s.json",
                      R"({"layers": [{"descriptor": "max u8 nhwc 99x999x999 k=2"}]})");
  EXPECT_EQ(shell("poolbench list 'max u8 nhwc 99x999x999 k=2'"), 0);
  EXPECT_EQ(shell("poolbench list --suite s.json --limit elements=128M"), 0);
  EXPECT_EQ(shell("poolbench run --suite s.json"), 2);
  EXPECT_TRUE(contains(printed_, "--limit elements"));
}

TEST_F(Poolbench, AnInterruptLeavesTheEarlierFileAlone) {
  harness::write_file(folder_ / "r.json", "earlier");
  EXPECT_EQ(
      shell("timeout --foreground -s INT 0.3 poolbench run --out r.json --passes 999" + kLayer),
      124);
  EXPECT_EQ(harness::read_file(folder_ / "r.json"), "earlier");
  EXPECT_EQ(std::distance(fs::directory_iterator(folder_), {}), 1);
}

#ifdef __aarch64__
const fs::path kGuestBuild = POOLBENCH_BUILD;
#else
const fs::path kGuestBuild = POOLBENCH_BUILD "/../aarch64";
#endif

class Emulated : public Poolbench {
 protected:
  void SetUp() override {
    if (!exists(guest_) || !exists(plugin_)) GTEST_SKIP() << "it needs `ci/build aarch64`";
    shell("poolbench run --metric instructions --library stream 'max u8 nhwc 1x1x4 k=2'");
    if (contains(printed_, "takes no plug-ins")) GTEST_SKIP() << printed_;
  }

  const fs::path guest_ = kGuestBuild / "bin/poolbench";
  const fs::path plugin_ = kGuestBuild / "tests/planted_timing.so";
};

TEST_F(Emulated, TimeIsRefused) {
  EXPECT_EQ(shell(fmt::format("qemu-aarch64 '{}' run {}", guest_.string(), kLayer)), 2);
  EXPECT_TRUE(contains(printed_, "under an emulator"));
}

TEST_F(Emulated, CountsRepeatAndShowThreePercent) {
  const auto count = [&](const char* planted, const char* file) {
    return shell(
        fmt::format("PLANTED={} poolbench run --metric instructions --library neonpool,planted "
                    "--plugin '{}' --out {} {}",
                    planted, plugin_.string(), file, kLayer));
  };
  ASSERT_EQ(count("0", "a.json"), 0) << printed_;
  ASSERT_EQ(count("3", "b.json"), 0);
  EXPECT_EQ(row("a.json", "neonpool").value, row("b.json", "neonpool").value);
  EXPECT_NEAR(row("b.json", "planted").value / row("a.json", "planted").value, 1.03, 0.001);
  EXPECT_EQ(shell("poolbench compare a.json b.json"), 1);
  EXPECT_TRUE(contains(printed_, "+3.0%"));
}

// Each batch of configurations has a process of its own, and most here measure nothing.
TEST_F(Emulated, AKernelMayTakeFewConfigurations) {
  ASSERT_EQ(
      shell("poolbench run --metric instructions --library neonpool --kernel nhwc_2x2 --jobs 2 "
            "--out r.json 'max f32 nhwc 1x4x30x30 k=2x{2..30} s=1x1'"),
      0)
      << printed_;
  EXPECT_EQ(std::ranges::count_if(read_results(folder_ / "r.json").rows, &Row::measured), 1);
}

TEST_F(Emulated, OneCallGivesInstructionsAndCycles) {
  ASSERT_EQ(
      shell("poolbench run --library neonpool --metric instructions --out alone.json" + kLayer), 0)
      << printed_;
  ASSERT_EQ(shell("poolbench run --library neonpool --metric instructions,cycles --out both.json" +
                  kLayer),
            0)
      << printed_;
  EXPECT_EQ(row("both.json", "neonpool"), row("alone.json", "neonpool"));
  EXPECT_EQ(row("both.json", "neonpool", 2).core, "neoverse-v2");
  EXPECT_LT(row("both.json", "neonpool", 2).value, row("both.json", "neonpool", 3).value);
}

TEST_F(Emulated, SampledCyclesAgreeWithTheWholeTrace) {
  const std::string run =
      "poolbench run --metric cycles --core cortex-a55 --library neonpool --hot 1 "
      "'max f32 nhwc 1x64x40x40 k=3x3 s=2x2'";
  ASSERT_EQ(shell(run + " --out sampled.json"), 0) << printed_;
  EXPECT_TRUE(contains(printed_, "runs of"));
  ASSERT_EQ(shell(run + " --windows 1000 --out whole.json"), 0) << printed_;
  EXPECT_EQ(row("whole.json", "neonpool").core, "cortex-a55");
  EXPECT_NEAR(row("sampled.json", "neonpool").value / row("whole.json", "neonpool").value, 1, 0.05);
}

}  // namespace
}  // namespace poolbench
