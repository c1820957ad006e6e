#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <string>
#include <vector>

#include <blockfold/blockfold.hpp>

#include "device_rivals.hpp"

// What the device's cases share.

namespace bench {

/// A column of blockfold's, and the speed-up over a rival's column that it aims at, if it has an aim.
struct Target {
  const char* column = "blockfold";
  const char* rival = nullptr;
  double speed_up = 0;
};

/// Gives each value a random one from `least` to `least + 1`.
void randomise(const Line& values, double least);

/// Adds the column "read", a plain sum of the first `count` values, which stands for the speed of memory.
void add_read(Runs& runs, const Line& values, std::int64_t count);

/// Throws unless all the runs that are comparable leave the same values in `outputs`.
void check_outputs(const std::string& title, const Runs& runs, const Line& outputs);

/// Races the runs, each of which must read `values` doubles, and prints a line for each target.
void report(const std::string& title, const Runs& runs, std::int64_t values, const RaceOptions& options,
            const std::vector<Target>& targets = {{}});

/// A grouped call of blockfold's. Like its rivals it leaves its results on the device, and waits for them.
template <class Outputs, class Field, class Grouping, class Reducer>
Run ours_into(const Outputs& outputs, const Field& field, const Grouping& grouping, const Reducer& reducer,
              const std::string& column = "blockfold") {
  return {column, "", [=] {
            const Kokkos::DefaultExecutionSpace device;
            blockfold::reduce_into(blockfold::Teams(device), outputs, field, grouping, reducer);
            device.fence("outputs");
            return Results{};
          }};
}

/// These run the wanted cases, which read about `size` values.
void race_device_jobs(std::int64_t size, const Wanted& wanted, const RaceOptions& options);
void race_device_groupings(std::int64_t size, const Wanted& wanted, const RaceOptions& options);

}  // namespace bench
