#include <blockfold/blockfold.hpp>

#include "runs.hpp"

namespace bench {
namespace {

namespace bf = blockfold;

double position(const bf::Located<double, 4>& located, std::int64_t side) {
  const auto& index = located.index;
  return static_cast<double>(((index[0] * side + index[1]) * side + index[2]) * side + index[3]);
}

template <class Field>
Results do_job(Job job, const Field& field, int side) {
  switch (job) {
    case Job::sum:
      return {bf::reduce(field, bf::Sum{})};
    case Job::exact:
      return {bf::reduce(field, bf::exact(bf::Sum{}))};
    case Job::max:
      return {bf::reduce(field, bf::Max{})};
    case Job::norm:
      return {bf::reduce(field, bf::NormL2{})};
    case Job::predicate:
      return {bf::reduce(field, [](double a, double b) { return a > b ? a : b; })};
    case Job::argmax: {
      const auto peak = bf::reduce(field, bf::ArgMax{});
      return {peak.value, position(peak, side)};
    }
    case Job::five:
      break;
  }
  const auto [sum, l1, l2, low, peak] =
      bf::reduce(field, bf::Sum{}, bf::NormL1{}, bf::NormL2{}, bf::ArgMin{}, bf::ArgMax{});
  return {sum, l1, l2, low.value, position(low, side), peak.value, position(peak, side)};
}

}  // namespace

void add_blockfold(Runs& runs, Job job, const Cells& cells) {
  const int side = cells.extent(3);
  runs.push_back({"block", "", [=] { return do_job(job, cells, side); }});
  runs.push_back({"lambda", "", [=, u = cells.view(), g = cells.ghosts(3)] {
                    const auto cell = [u, g](int m, int k, int j, int i) {
                      return u(m, k + g, j + g, i + g);
                    };
                    return do_job(job, bf::field<Host>(cells.box(), cell), side);
                  }});
}

}  // namespace bench
