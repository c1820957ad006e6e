#include <blockfold/blockfold.hpp>

#include "runs.hpp"

namespace bench {
namespace {

namespace bf = blockfold;

}  // namespace

void add_fingerprint(Runs& runs, const Cells& cells) {
  runs.push_back({"Fingerprint", "", [=] {
                    return Results{static_cast<double>(bf::reduce(cells, bf::Fingerprint{}).words[0])};
                  }});
}

void add_largest(Runs& runs, const Cells& cells) {
  runs.push_back({"Largest", "", [=] { return Results{bf::reduce(cells, bf::Largest<16>{})[0].value}; }});
  runs.push_back({"ArgMax", "", [=] { return Results{bf::reduce(cells, bf::ArgMax{}).value}; }});
}

void add_covariance(Runs& runs, const Cells& x, const Cells& y) {
  runs.push_back({"plain", "", [=] { return Results{bf::reduce(bf::zip(x, y), bf::Covariance{})}; }});
  runs.push_back(
      {"exact", "", [=] { return Results{bf::reduce(bf::zip(x, y), bf::exact(bf::Covariance{}))}; }});
  runs.push_back({"dot", "", [=] { return Results{bf::reduce(bf::products(x, y), bf::Sum{})}; }, false});
}

}  // namespace bench
