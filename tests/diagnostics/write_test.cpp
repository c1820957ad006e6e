#include <gmock/gmock.h>
#include <unistd.h>

#include <filesystem>
#include <string>
#include <vector>

#include <blockfold/detail/io/hdf5/stored.hpp>

#include "diagnostics/cells.hpp"

namespace test {
namespace {

using testing::ElementsAre;

TEST(WriteDiagnostics, StoresEveryKindOfResult) {
  using bf::detail::hdf5::Stored;
  const auto results = evaluate_row(R"(
    `a/b` = sum(a)
    table = count(by = [bins(a, 2, 0, 4), bins(x, 1, 0, 2)])
    peak = argmax(a)
    hash = fingerprint(a))",
                                    {{"a", {1, 5, 3, 1}}}, {.time = 0.5});
  const std::string path = testing::TempDir() + "diagnostics" + std::to_string(getpid()) + ".h5";
  for (const std::string folder : {"/", "/1/"}) {
    if (folder == "/") {
      bf::write_diagnostics(path, results);
    } else {
      bf::write_diagnostics(path, std::vector{bf::DiagnosticResults{}, results},
                            std::vector<std::string>{"one", "two"});
    }
    const auto file = bf::detail::hdf5::File::open(path, path);
    const auto values = [&](const std::string& name) {
      return Stored::dataset(file, folder + name).all<double>();
    };
    EXPECT_EQ(Stored::attribute(file, folder, "time").one<double>(), 0.5);
    EXPECT_THAT(values("a%2Fb/values"), ElementsAre(10));
    EXPECT_THAT(values("table/values"), ElementsAre(1, 1));
    EXPECT_EQ(values("table/entries"), results["table"].values);
    EXPECT_THAT(Stored::dataset(file, folder + "table/entries").shape(), ElementsAre(5, 4));
    EXPECT_THAT(values("table/edges0"), ElementsAre(0, 2, 4));
    EXPECT_EQ(Stored::attribute(file, folder + "table/edges1", "key").one<std::string>(), "x");
    EXPECT_THAT(values("peak/index"), ElementsAre(1));
    EXPECT_THAT(values("hash/words"), testing::SizeIs(3));
  }
  std::filesystem::remove(path);
  EXPECT_THAT(error_of([&] { bf::write_diagnostics(path + "/missing/a.h5", results); }),
              testing::HasSubstr("missing/a.h5"));
}

}  // namespace
}  // namespace test
