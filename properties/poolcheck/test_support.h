// Runs the poolcheck program as a user would, in a folder of the test's own.
#pragma once

#include <gtest/gtest.h>
#include <sys/wait.h>

#include <cstdlib>
#include <filesystem>
#include <string>

#include "cases/files.h"

namespace poolcheck {

struct Outcome {
  int code = 0;
  std::string out, err;
};

inline testing::AssertionResult contains(const std::string& text, const std::string& part) {
  if (text.find(part) != std::string::npos) return testing::AssertionSuccess();
  return testing::AssertionFailure() << '"' << part << "\" is not in:\n" << text;
}

class ProgramTest : public testing::Test {
 protected:
  ProgramTest() {
    std::string name = testing::TempDir() + "poolcheck-XXXXXX";
    folder_ = mkdtemp(name.data());
  }
  ~ProgramTest() override { std::filesystem::remove_all(folder_); }

  /// In the script, `$POOLCHECK` is the program, `$PLANTED` the plug-in with planted faults, and
  /// `$SOURCE` the checkout.
  Outcome shell(const std::string& script) const {
    write("script", "POOLCHECK='" POOLCHECK_PROGRAM "' PLANTED='" POOLCHECK_PLANTED
                    "' SOURCE='" POOLCHECK_SOURCE "' EMULATOR='" POOLCHECK_EMULATOR
                    "'\n"
                    "poolcheck() { $EMULATOR \"$POOLCHECK\" \"$@\"; }\n" +
                        script + "\n");
    const int status =
        std::system(("cd '" + folder_.string() + "' && bash script >out 2>err").c_str());
    return {WEXITSTATUS(status), read("out"), read("err")};
  }

  void write(const std::string& name, const std::string& text) const {
    write_file(folder_ / name, text);
  }
  std::string read(const std::string& name) const { return read_file(folder_ / name); }

 private:
  std::filesystem::path folder_;
};

}  // namespace poolcheck
