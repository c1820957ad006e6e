#include <gmock/gmock.h>
#include <hdf5.h>

#include <cmath>
#include <cstdint>
#include <fstream>
#include <nlohmann/json.hpp>
#include <vector>

#include "apps/program.hpp"

namespace test {
namespace {

using nlohmann::json;

class Stats : public ProgramTest {
 protected:
  /// Adds a dataset to data.h5, stored as `type`. With no values it is left unwritten.
  void add(const char* name, hid_t type, const std::vector<hsize_t>& shape,
           const std::vector<double>& values) const {
    const std::string file_name = path("data.h5");
    const hid_t file = std::filesystem::exists(file_name)
                           ? H5Fopen(file_name.c_str(), H5F_ACC_RDWR, H5P_DEFAULT)
                           : H5Fcreate(file_name.c_str(), H5F_ACC_EXCL, H5P_DEFAULT, H5P_DEFAULT);
    const hid_t links = H5Pcreate(H5P_LINK_CREATE);
    H5Pset_create_intermediate_group(links, 1);
    const hid_t space = H5Screate_simple(static_cast<int>(shape.size()), shape.data(), nullptr);
    const hid_t dataset = H5Dcreate2(file, name, type, space, links, H5P_DEFAULT, H5P_DEFAULT);
    ASSERT_GE(dataset, 0);
    if (!values.empty()) H5Dwrite(dataset, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, values.data());
    for (const hid_t id : {dataset, space, links, file}) H5Idec_ref(id);
  }

  json fields(const std::string& arguments) const {
    const Outcome outcome = run("blockfold", "stats --json " + arguments);
    EXPECT_EQ(outcome.status, 0) << outcome.errors;
    return json::parse(outcome.output).at("fields");
  }
};

TEST_F(Stats, GivesEveryKey) {
  add("group/rho", H5T_STD_I16BE, {2, 1, 2}, {1, 5, -3, 5});
  const json right = {{"count", 4},
                      {"min", -3},
                      {"max", 5},
                      {"sum", 8},
                      {"mean", 2},
                      {"std", std::sqrt(11.0)},
                      {"l1", 14},
                      {"l2", std::sqrt(60.0)},
                      {"argmin", {1, 0, 0}},
                      {"argmax", {0, 0, 1}}};
  EXPECT_EQ(fields("data.h5"), json({{"group/rho", right}}));
  EXPECT_EQ(fields("data.h5 /group/rho"), json({{"group/rho", right}}));
  EXPECT_EQ(run("blockfold", "stats data.h5").output,
            "field      count  min  max  sum  mean         std  l1          l2   argmin   argmax\n"
            "group/rho      4   -3    5    8     2  3.31662479  14  7.74596669  (1,0,0)  (0,0,1)\n");
}

TEST_F(Stats, ComputesInDoubleAndRoundTrips) {
  add("floats", H5T_IEEE_F32LE, {2}, {0x1p30, 0.1});
  EXPECT_EQ(fields("data.h5")["floats"]["sum"], 0x1p30 + static_cast<double>(0.1F));
}

TEST_F(Stats, StaysValidJsonAtTheEdges) {
  add("scalar", H5T_IEEE_F64LE, {}, {7});
  add("empty", H5T_IEEE_F64LE, {3, 0}, {});
  add("nan", H5T_IEEE_F64LE, {3}, {1, NAN, 2});
  add("a \"name\"\n\xff", H5T_IEEE_F64LE, {1}, {1});
  json all = fields("data.h5");
  EXPECT_EQ(all.size(), 4);
  EXPECT_EQ(all["scalar"]["argmax"], json::array());
  EXPECT_EQ(all["empty"]["count"], 0);
  EXPECT_EQ(all["empty"]["max"], "-Infinity");
  EXPECT_EQ(all["empty"].at("argmax"), nullptr);
  EXPECT_EQ(all["nan"]["min"], "NaN");
  EXPECT_EQ(all["nan"]["argmin"], json({1}));
}

TEST_F(Stats, PassesOverTextUnlessItIsNamed) {
  add("rho", H5T_IEEE_F64LE, {1}, {1});
  add("title", H5T_C_S1, {1}, {});
  EXPECT_EQ(fields("data.h5").size(), 1);
  EXPECT_THAT(run("blockfold", "stats data.h5").errors, testing::HasSubstr("title is not numeric"));
  expect_refusal(run("blockfold", "stats data.h5 rho title"), "data.h5: title is not numeric");
}

TEST_F(Stats, RefusesBadInput) {
  add("density", H5T_IEEE_F64LE, {1000}, std::vector<double>(1000));
  write("text.h5", "not HDF5");
  expect_refusal(run("blockfold", "stats none.h5"), "none.h5: No such file");
  expect_refusal(run("blockfold", "stats text.h5"), "text.h5: is not an HDF5 file");
  expect_refusal(run("blockfold", "stats data.h5 densty"),
                 "data.h5: has no dataset densty; did you mean density?");
  expect_refusal(run("blockfold", "stats data.h5 >/dev/full"), "cannot write to standard output");
  add("vast", H5T_IEEE_F64LE, {1U << 25U, 1U << 25U}, {});
  expect_refusal(run("blockfold", "stats data.h5"), "data.h5: vast needs 9.01e+06 GB of memory");
  std::filesystem::resize_file(path("data.h5"), 3000);
  expect_refusal(run("blockfold", "stats data.h5"), "data.h5: cannot be opened: truncated file");
}

#ifdef REFERENCE_DATA
TEST_F(Stats, MatchesTheReferenceValuesOfPlainFiles) {
  int compared = 0;
  const json reference = json::parse(std::ifstream(REFERENCE_DATA "/expected.json"));
  for (const auto& [file, entry] : reference.items()) {
    if (!file.starts_with("plain/") || file.ends_with(".nc")) continue;
    for (const auto& [name, keys] : entry["fields"].items()) {
      const json result =
          fields(std::string("'" REFERENCE_DATA "/").append(file).append("' ").append(name)).at(name);
      for (const char* key : {"count", "min", "max"})
        EXPECT_EQ(result.at(key), keys.at(key)) << file << " " << key;
      EXPECT_NEAR(result.at("sum"), keys.at("sum"), 1e-15 * result.at("l1").get<double>()) << file;
      ++compared;
    }
  }
  EXPECT_GE(compared, 8);
}
#endif

}  // namespace
}  // namespace test
