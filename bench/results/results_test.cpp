#include "bench/results/comparison.h"
#include "bench/results/result_file.h"
#include "bench/results/result_group.h"
#include "harness/testing/support.h"

namespace poolbench {
namespace {

using harness::contains;
using harness::refusal_of;
using harness::Refusals;

constexpr const char* kStem = "max f32 nhwc 1x64x112x112 k=3x3 s=2x2 p=1x1";
constexpr const char* kOther = "avg u8 nchw 1x8x7x7 global";

Row counted(double value, const char* library = "neonpool", const char* descriptor = kStem) {
  return {
      .descriptor = descriptor, .library = library, .metric = Metric::instructions, .value = value};
}

Row timed(const std::vector<double>& samples) {
  return {.descriptor = kStem,
          .library = "neonpool",
          .value = quantile(samples, 0.5),
          .samples = samples};
}

Results of(std::vector<Row> rows) { return {.rows = std::move(rows)}; }

TEST(Results, TrafficCountsValuesAndIndicesOnce) {
  EXPECT_EQ(traffic_of(description_of(kStem)).bytes(), 4'014'080);
  const Traffic pooling = traffic_of(description_of("max f16 nhwc 1x2x4 k=2 indices=flat"));
  EXPECT_EQ(pooling.bytes_read, 16);
  EXPECT_EQ(pooling.bytes_written, 24);
  const Traffic unpooling =
      traffic_of(description_of("unpool f16 nhwc 1x2x2 indices=flat out=1x2x4"));
  EXPECT_EQ(unpooling.bytes_read, 24);
  EXPECT_EQ(unpooling.bytes_written, 16);
}

TEST(Results, ReadBackAsWritten) {
  Results results = of({timed({0.1, 0.3, 0.2}), counted(7, "a \"b\"\n"), counted(0, "acl")});
  results.rows[0].probes = {1, 2, 3};
  results.rows[0].cycles = {30, 31.5};
  results.rows[0].instructions = {70, 70};
  results.rows[0].planning = 1e-6;
  results.rows[2].outcome = Outcome::wrong;
  results.context = {{"cpu", "<x>"}};
  results.rows[1].stated_noise = 0.3;
  results.options["plugin"] = {"a.so", "b.so"};
  results.models["net"] = {{kStem, 3}, {kOther, 1}};
  const Results again = parse_results(results_text(results), "r.json");
  EXPECT_EQ(again.rows, results.rows);
  EXPECT_EQ(again.context, results.context);
  EXPECT_EQ(again.options, results.options);
  EXPECT_EQ(again.models, results.models);
}

TEST(Results, AFileAsPeopleSaveItReadsLikeACleanOne) {
  const Results results = parse_results(
      "\xEF\xBB\xBF\r\n{\"format\": 1, \"context\": {\"cores\": 2},\r\n\r\n"
      R"("results": [{"descriptor": "max f32 nhwc 1x64x112x112  p=1x1 s=2x2 k=3x3", "mine": [],)"
      R"("library": "neonpool", "metric": "instructions", "value": 5}]})",
      "r.json");
  EXPECT_EQ(results.rows, std::vector{counted(5)});
  EXPECT_EQ(results.about("cores"), "2");
}

TEST(Results, BadFilesNameThePlace) {
  const std::string row = R"({"descriptor": "max u8 nhwc 1x1x4 k=2", "library": "x", )";
  const std::string start = R"({"results": [)" + row, good = R"("metric": "time", "value": 1})";
  const Refusals refusals{
      {"", "r.json"},
      {"[]", "r.json: the value is []"},
      {start, "r.json:1:"},
      {R"({"benchmarks": []})", "\"results\" is missing"},
      {R"({"results": []})", "results is []"},
      {R"({"results": 3})", "results is 3"},
      {R"({"format": "1"})", "format is \"1\""},
      {start + R"("metric": "time", "value": 1, "value": 2}]})", "value"},
      {start + R"("metric": "time", "value": "1"}]})", "r.json: results[0]: value is \"1\""},
      {start + R"("metric": "time", "value": 0}]})", "value is 0"},
      {start + R"("metric": "time", "value": -1}]})", "value is -1"},
      {start + R"("metric": "joules", "value": 1}]})", "joules"},
      {start + R"("threads": 1.5, )" + good + "]}", "threads is 1.5"},
      {start + R"("samples": [1, null], )" + good + "]}", "samples[1]"},
      {start + good + "," + row + good + "]}", "results[1]: a second row"},
      {start + good + R"(], "models": [{"model": "m"}]})", "models[0]: the key \"descriptor\""},
      {start + good + R"(], "options": {"plugin": "a.so"}})", "plugin is \"a.so\""},
      {R"({"results": [{"descriptor": "min u8 nhwc 1x1x4 k=2"}]})", "\"min\""}};
  for (const auto& [text, cause] : refusals) {
    EXPECT_TRUE(contains(refusal_of([&] { parse_results(text, "r.json"); }), cause));
  }
}

TEST(Results, RefusesMoreLibrariesThanAReportCanShow) {
  Results results;
  for (int i = 0; i < 64; ++i) results.rows.push_back(counted(1, std::to_string(i).c_str()));
  EXPECT_EQ(parse_results(results_text(results), "r.json").rows.size(), 64);
  results.rows.push_back(counted(1));
  EXPECT_TRUE(contains(refusal_of([&] { parse_results(results_text(results), "r.json"); }),
                       "results[64]: more than 64 libraries"));
}

/// The latest figures of each measure. They point into the files.
std::vector<ResultGroup> groups_of(const std::vector<Results>& files) {
  std::vector<ResultGroup> groups;
  for (const Series& series : series_of(files))
    groups.push_back(group_of(series, series.runs.size()));
  return groups;
}

Row on(const char* backend, Row row) {
  row.backend = backend;
  return row;
}

TEST(ResultGroup, APeerStandsBesideEachOfOurBackEndsButNotTheDevice) {
  const std::vector files{of({on("neon", counted(10)), on("portable", counted(40)),
                              on("opencl", counted(1)), counted(20, "acl")})};
  const auto all = groups_of(files);
  ASSERT_EQ(all.size(), 3);
  EXPECT_EQ(all[0].lines.at(0).ratio("acl", kOurs), 2);
  EXPECT_EQ(all[1].lines.at(0).ratio("acl", kOurs), std::nullopt);
  EXPECT_EQ(all[2].lines.at(0).ratio("acl", kOurs), 0.5);
  EXPECT_DOUBLE_EQ(spread_of({2, 8}).mean, 4);
}

TEST(ResultGroup, TheBestRivalIsNoFallbackYardstickOrFault) {
  std::vector files{of({counted(10), counted(1, "acl"), counted(35, "mine"), counted(0, "onednn"),
                        counted(3, "stream"), counted(4, "scalar"), counted(30, "onnxruntime"),
                        counted(5, "acl", kOther)})};
  auto& rows = files[0].rows;
  rows[1].kernel = rows[7].kernel = "acl/nchw_fallback";
  rows[3].outcome = Outcome::wrong;
  const ResultGroup group = groups_of(files).at(0);
  EXPECT_EQ(group.lines.at(0).best_rival(kOurs), "onnxruntime");
  EXPECT_EQ(group.lines.at(0).best_rival("mine"), kOurs);
  EXPECT_EQ(group.lines.at(1).best_rival(kOurs), "");
  EXPECT_EQ(subject_of(group, ""), "mine");
  EXPECT_EQ(subject_of(group, "acl"), "acl");
  EXPECT_EQ(spread_of({1, 100, 2}).median, 2);
}

TEST(ResultGroup, RunsOfOneMachineJoinAndTheLatestRowCounts) {
  std::vector files{of({on("neon", counted(10)), on("neon", counted(7, "neonpool", kOther))}),
                    of({counted(1, "xnnpack")}), of({counted(40, "acl")}),
                    of({on("neon", counted(20))})};
  files[1].context["cpu"] = "another";
  const auto all = groups_of(files);
  ASSERT_EQ(all.size(), 2);
  EXPECT_EQ(all[0].libraries, std::vector<std::string>{"xnnpack"});
  EXPECT_EQ(all[1].lines.size(), 2);
  EXPECT_EQ(all[1].lines[0].ratio("acl", kOurs), 2);

  const Comparison changes = latest_changes(series_of(files).at(1), "neonpool");
  ASSERT_EQ(changes.regressions.size(), 1);
  EXPECT_EQ(changes.regressions[0].ratio(), 2);
  EXPECT_TRUE(changes.missing.empty());

  files[3].context["cpu"] = "a third";
  EXPECT_EQ(groups_of(files).at(1).lines.size(), 1);
  EXPECT_TRUE(contains(latest_changes(series_of(files).at(1), "neonpool").warnings.at(0),
                       "the machines differ"));
}

TEST(ResultGroup, ADifferenceWithinTheNoiseIsATie) {
  const Results run, other_run;
  const auto verdict = [&](double theirs, std::optional<double> noise, const Results& file) {
    return verdict_of({.value = 1, .noise = noise, .file = &run},
                      {.value = theirs, .noise = noise, .file = &file}, Metric::time);
  };
  EXPECT_EQ(verdict(1.02, 0.3, run), Verdict::tie);
  EXPECT_EQ(verdict(1.7, 0.3, run), Verdict::faster);
  EXPECT_EQ(verdict(1 / 1.7, 0.3, run), Verdict::slower);
  EXPECT_EQ(verdict(1.1, 0.01, run), Verdict::faster);
  EXPECT_EQ(verdict(1.1, 0.01, other_run), Verdict::tie);
  EXPECT_EQ(verdict(1.1, std::nullopt, run), Verdict::tie);
}

TEST(ResultGroup, AModelsTotalTakesEveryLayerAsOftenAsItOccurs) {
  std::vector files{of({counted(10), counted(7, "neonpool", kOther), counted(1, "acl")})};
  files[0].models["net"] = {{kStem, 3}, {kOther, 2}};
  const auto totals = totals_of(groups_of(files).at(0), "net");
  ASSERT_EQ(totals.size(), 2);
  EXPECT_TRUE(totals[0].whole());
  EXPECT_EQ(totals[0].figure.value, 44);
  EXPECT_FALSE(totals[1].whole());
  EXPECT_EQ(totals[1].measured, 3);
}

TEST(Compare, ThreePercentOfInstructionsCounts) {
  const Results before = of({counted(1000)});
  EXPECT_EQ(compare(before, of({counted(1030)})).regressions.size(), 1);
  EXPECT_EQ(compare(before, of({counted(970)})).gains.size(), 1);
  EXPECT_FALSE(compare(before, of({counted(1005)})).failed());
  EXPECT_FALSE(compare(before, of({counted(1030)}), {.threshold = 0.05}).failed());
}

TEST(Compare, TimeMustMoveBeyondItsNoise) {
  const Results before = of({timed({1.0, 1.01, 1.02, 1.05, 1.6})});
  EXPECT_TRUE(compare(before, of({timed({1.3, 1.31, 1.33, 1.36, 1.5})})).failed());
  EXPECT_TRUE(compare(of({timed({1})}), of({timed({1.3})})).failed());
  EXPECT_FALSE(compare(before, of({timed({1.05, 1.06, 1.07, 1.08, 1.09})})).failed());
  const Results disturbed = of({timed({1.01, 1.3, 1.4, 1.5, 1.9})});
  EXPECT_FALSE(compare(before, disturbed).failed());
  EXPECT_EQ(compare(before, disturbed).unclear.size(), 1);
}

TEST(Compare, ABusyCoreIsNoRegression) {
  const auto probed = [](double sample, double probe) {
    Row row = timed({sample, sample});
    row.probes = {probe, probe};
    return of({row});
  };
  EXPECT_FALSE(compare(probed(1, 1), probed(1.4, 1.6)).failed());
  EXPECT_TRUE(contains(compare(probed(1, 1), probed(1.4, 1.6)).warnings.at(0), "busier"));
  EXPECT_FALSE(compare(probed(1, 1.6), probed(1, 1)).failed());
  EXPECT_TRUE(compare(probed(1, 1), probed(1.3, 1.02)).failed());
}

TEST(Compare, PeersCountOnlyWhenNamed) {
  const Results before = of({counted(10), counted(10, "acl")});
  const Results after = of({counted(10), counted(20, "acl")});
  EXPECT_FALSE(compare(before, after).failed());
  EXPECT_EQ(compare(before, after).others.size(), 1);
  EXPECT_TRUE(compare(before, after, {.libraries = {"acl"}}).failed());
}

TEST(Compare, ListsWhatCameAndWent) {
  const Results before = of({counted(10), counted(10, "neonpool", kOther)});
  Results after = of({counted(10), counted(10, "mine")});
  after.context["cpu"] = "another";
  const Comparison comparison = compare(before, after);
  EXPECT_FALSE(comparison.failed());
  EXPECT_EQ(comparison.added, std::vector<const Row*>{&after.rows[1]});
  EXPECT_EQ(comparison.missing, std::vector{&before.rows[1]});
  EXPECT_TRUE(contains(comparison.warnings.at(0), "the machines differ"));

  after.rows[0].outcome = Outcome::wrong;
  EXPECT_TRUE(compare(before, after).failed());
  EXPECT_TRUE(
      contains(refusal_of([&] { compare(before, of({timed({1})})); }), "nothing in common"));
}

}  // namespace
}  // namespace poolbench
