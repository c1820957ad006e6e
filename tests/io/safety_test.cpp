#include <gmock/gmock.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include <chrono>
#include <csignal>
#include <fstream>
#include <iterator>
#include <random>
#include <thread>

#include <blockfold/detail/io/pending_file.hpp>

#include "io/sample.hpp"
#include "support/engines.hpp"

namespace test {
namespace {

std::string bytes_of(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

/// Two megabytes that do not compress.
HostArray<double> noise() {
  const HostArray<double> array("u", bf::Mesh<2>::split({{bf::Axis(512), bf::Axis(512)}}, {32, 32}));
  std::mt19937_64 random(1);
  for_cells(array, 0, [&](int block, int j, int i) { array(block, j, i) = static_cast<double>(random()); });
  return array;
}

TEST(SafeWrite, AKillLeavesTheOldFileOrTheNew) {
  if (!std::is_same_v<Host, Device>) GTEST_SKIP() << "a child of fork cannot use the GPU";
  const HostArray<double> array = noise();
  int cut_short = 0;
  for (int round = 0; round < 16; ++round) {
    const Folder folder;
    const bf::SnapshotOptions options{.gzip = round % 2};
    bf::write_snapshot(folder / "a.h5", {array}, options);
    const std::string whole = bytes_of(folder / "a.h5");
    const pid_t child = fork();
    ASSERT_GE(child, 0);
    if (child == 0) {
      // The same snapshot is the same bytes, so each moment of this loop must show them.
      alarm(60);
      for (;;) bf::write_snapshot(folder / "a.h5", {array}, options);
    }
    while (folder.names().size() == 2 && waitpid(child, nullptr, WNOHANG) == 0) std::this_thread::yield();
    std::this_thread::sleep_for(std::chrono::microseconds(200 * round * round));
    kill(child, SIGKILL);
    waitpid(child, nullptr, 0);
    cut_short += folder.names().size() > 2 ? 1 : 0;
    EXPECT_TRUE(bytes_of(folder / "a.h5") == whole) << "in round " << round;
    bf::write_snapshot(folder / "a.h5", {array}, options);
    EXPECT_THAT(folder.names(), testing::UnorderedElementsAre("a.h5", "a.h5.xdmf"));
  }
  EXPECT_GT(cut_short, 0);
}

TEST(SafeWrite, AFullDiskIsAnErrorAndLeavesTheOldFile) {
  const Folder folder;
  const HostArray<double> array = noise();
  write_sample(folder / "a.h5", sample_mesh());
  const std::string before = bytes_of(folder / "a.h5");
  const std::string description = bytes_of(folder / "a.h5.xdmf");
  rlimit usual{};
  getrlimit(RLIMIT_FSIZE, &usual);
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  for (const int gzip : {0, 1}) {
    for (const rlim_t room : {0, 1000, 200000, 1500000}) {
      const rlimit small{room, usual.rlim_max};
      setrlimit(RLIMIT_FSIZE, &small);
      const std::string error =
          error_of([&] { bf::write_snapshot(folder / "a.h5", {array}, {.gzip = gzip}); });
      setrlimit(RLIMIT_FSIZE, &usual);
      EXPECT_THAT(error, testing::EndsWith("a.h5: cannot be written: File too large")) << room;
      EXPECT_TRUE(bytes_of(folder / "a.h5") == before && bytes_of(folder / "a.h5.xdmf") == description);
      EXPECT_EQ(folder.names().size(), 2);
    }
  }
  std::signal(SIGXFSZ, handler);
  bf::write_snapshot(folder / "a.h5", {array});
  EXPECT_EQ(bf::Snapshot(folder / "a.h5").fields().size(), 1);
}

TEST(SafeWrite, NoOldDescriptionStaysBesideANewSnapshot) {
  const Folder folder;
  bf::write_snapshot(folder / "a.h5", {}, {.time = 1});
  bf::write_snapshot(folder / "a.h5", {}, {.time = 2, .xdmf = false});
  EXPECT_THAT(folder.names(), testing::ElementsAre("a.h5"));

  bf::write_snapshot(folder / "a.h5", {}, {.time = 3});
  std::filesystem::create_symlink("a.h5", folder / "link.h5");
  bf::write_snapshot(folder / "link.h5", {}, {.time = 4});
  EXPECT_THAT(folder.names(), testing::UnorderedElementsAre("a.h5", "link.h5", "link.h5.xdmf"));
}

TEST(SafeWrite, RemovesOnlyTheTemporaryFilesThatAKillLeft) {
  for (const bool xdmf : {false, true}) {
    const Folder folder;
    std::vector<std::string> kept{"a.h5", "a.h5.tmp", "a.h5.tmp1.mine", "a.h5.tmp20260101", "b.h5.tmp1"};
    for (const std::string& name : kept) std::ofstream(folder / name).put('x');
    for (const char* name : {"a.h5.tmp0", "a.h5.tmp999999", "a.h5.xdmf.tmp12"})
      std::ofstream(folder / name).put('x');
    const bf::detail::PendingFile live(folder / "a.h5", "another writer");
    kept.push_back(std::filesystem::path(live.path()).filename());
    if (xdmf) kept.emplace_back("a.h5.xdmf");
    bf::write_snapshot(folder / "a.h5", {}, {.xdmf = xdmf});
    EXPECT_THAT(folder.names(), testing::UnorderedElementsAreArray(kept));
  }
}

TEST(SafeWrite, KeepsALinkAndTheOldFilesPermissions) {
  using std::filesystem::perms;
  const Folder folder;
  bf::write_snapshot(folder / "real.h5", {});
  std::filesystem::permissions(folder / "real.h5", perms::owner_read | perms::owner_write);
  std::filesystem::create_symlink("real.h5", folder / "link.h5");
  write_sample(folder / "link.h5", sample_mesh());
  EXPECT_TRUE(std::filesystem::is_symlink(folder / "link.h5"));
  EXPECT_EQ(std::filesystem::status(folder / "real.h5").permissions(),
            perms::owner_read | perms::owner_write);
  expect_sample(bf::Snapshot(folder / "real.h5"));
}

}  // namespace
}  // namespace test
