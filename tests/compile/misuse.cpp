// Must not compile. Each misuse gives exactly one error, which contains the text of the comment above it.

#include <cstdint>
#include <string>
#include <vector>

#include <blockfold/blockfold.hpp>
#include <blockfold/diagnostics.hpp>

namespace bf = blockfold;

struct Pair {
  int first, second;
};

struct NoFinish {
  int identity() const { return 0; }
  void add(int& state, double) const { ++state; }
  void merge(int& state, int other) const { state += other; }
};

void misuse(const bf::HostBlock<double, 3>& rho, const bf::HostBlock<Pair, 2>& pairs,
            const Kokkos::View<double, Kokkos::HostSpace>& out) {
  const auto add = [](double a, double b) { return a + b; };

  // error: blockfold::Coordinates: a list of sizes or indices needs exactly one for each axis
  bf::HostBlock<double, 3>("rho", {4, 4});
  // error: blockfold::Coordinates: sizes and indices must be integers
  bf::HostBlock<double, 2>("rho", {4, 4.5});
  // error: blockfold::Block: Ghosts takes one width, or one for each axis
  bf::HostBlock<double, 3>("rho", {4, 4, 4}, bf::Ghosts{1, 1});
  // error: blockfold::Block: the element type must be trivially copyable
  bf::HostBlock<std::string, 1>();
  // error: blockfold::Block: a cell needs exactly one index for each axis
  rho(1, 2);
  // error: blockfold::for_each: the function must take one integer index for each axis
  bf::for_each(rho, [](int, int) {});
  // error: blockfold::for_each: expected an optional execution space, a Box, a block, a mesh, a View or
  bf::for_each(3, add);

  // error: blockfold::field: the function must take one integer index for each axis of the box
  bf::reduce(bf::field(rho.box(), [](int) { return 1; }), bf::Sum{});
  // error: blockfold::field: the function must return a trivially copyable
  bf::field(rho.box(), [](int, int, int) {});
  // error: blockfold::field: the box and the field must have the same rank
  bf::field(pairs.box(), rho);
  // error: blockfold::map: expected a function, and then one or more blocks, Views or fields
  bf::map(rho, add);
  // error: blockfold::map: the fields must have the same rank
  bf::map(add, rho, pairs);
  // error: blockfold::map: the function must take one value from each field
  bf::reduce(bf::where(bf::map(add, rho), rho), bf::Sum{});
  // error: blockfold::where: the condition must be a mask field, or a function from a value to bool
  bf::where(rho, add);
  // error: blockfold::where: the mask must have the field's rank
  bf::where(rho, pairs);

  // error: blockfold::reduce: expected a block, a Kokkos::View of rank 1 or more
  bf::reduce(add, bf::Sum{});
  // error: blockfold::reduce: at least one reducer must follow the field
  bf::reduce(rho);
  // error: for several sums return a Kokkos::Array
  bf::reduce(pairs, bf::Sum{});
  // error: blockfold::reduce: a predicate must combine two of the field's values into a third
  bf::reduce(rho, [](double a) { return a; });
  // error: blockfold::reduce: a predicate must combine two of the field's values into a third
  bf::reduce(rho, [](double a, double b) { return a < b; });
  // error: blockfold::reduce: a predicate must combine two of the field's values into a third
  bf::reduce(rho, [](double& a, double b) { a += b; });
  // error: blockfold::reduce: a predicate must combine two of the field's values into a third
  bf::reduce(rho, bf::with_initial([](long count, double x) { return count + (x > 0 ? 1 : 0); }, 0L));
  // error: blockfold::reduce: a reducer needs the const members identity()
  bf::reduce(rho, NoFinish{});
  // error: blockfold::reduce: the field's values must convert to the Kokkos reducer's value_type
  bf::reduce(pairs, Kokkos::Sum<double, Kokkos::HostSpace>(out));
  // error: blockfold::accumulate_in: it applies to Sum, Prod and NormL1
  bf::accumulate_in<int>(bf::Mean{});
  // error: blockfold::with_initial: a predicate takes one initial value or one identity, not two
  bf::with_initial(bf::with_identity(add, 0), 1);
  // error: blockfold::reduce: commutative, with_initial and with_identity apply only to a predicate
  bf::reduce(rho, bf::with_initial(bf::Sum{}, 1));

  // error: blockfold::exact: it applies to Sum, Mean, NormL1, NormL2, Rms and Variance
  bf::exact(bf::Prod{});
  // error: blockfold::exact: the field's values must be no wider than double
  bf::reduce(bf::HostBlock<long double, 1>(), bf::exact(bf::Sum{}));
  // error: blockfold::exact: a weighted Variance has no exact form
  bf::reduce(bf::weighted(rho, rho), bf::exact(bf::Variance{}));
  // error: blockfold::reduce: this reducer would ignore the field's weights
  bf::reduce(bf::weighted(rho, rho), add);
  // error: blockfold::weighted: expected a field of numbers, and then a field of their weights
  bf::weighted(rho, 2.0);
  // error: blockfold::products: expected two fields of numbers
  bf::products(pairs, pairs);

  // error: blockfold::reduce: a predicate must be stateless to cross ranks
  bf::reduce(bf::Ranks(), rho, [out](double a, double b) { return a + b + out(); });
  Kokkos::ValLocScalar<double, int> least{};
  // error: blockfold::reduce: a Kokkos reducer cannot locate a cell across ranks
  bf::reduce(bf::Ranks(), rho, Kokkos::MinLoc<double, int, Kokkos::HostSpace>(least));
  // error: blockfold::reduce_state: the reducers must be plain data
  bf::reduce_state(rho, Kokkos::Sum<double, Kokkos::HostSpace>(out));
  // error: blockfold::Root: only reduce, reduce_into, start_reduce and start_reduce_into take one
  bf::reduce_state(bf::Root{0}, rho, bf::Sum{});
  // error: blockfold::reduce: at least one reducer must follow the field
  bf::start_reduce(bf::Ranks(), rho.view());

  const bf::Mesh<2> mesh;
  const bf::MeshArray<double, 2, Kokkos::HostSpace> array;
  // error: blockfold::field: on a mesh the function must take a block's number
  bf::field(mesh, [](int, int) { return 1; });
  // error: blockfold::for_each: on a mesh the function must take a block's number
  bf::for_each(mesh, [](int, int) {});
  // error: blockfold::MeshArray: a cell needs a block's number
  array(1, 2);
  // error: blockfold::map: if one field is on a mesh, they all must be
  bf::map(add, array, rho);
  // error: blockfold::field: a box cannot cut a field on a mesh
  bf::field(rho.box(), array);
  // error: blockfold::by_volume: expected a field on a mesh
  bf::by_volume(rho);
  // error: blockfold::wrap: a View is indexed (block, k, j, i)
  bf::wrap(mesh, pairs.view());
  // error: blockfold::reduce: a Kokkos reducer cannot locate a cell of a mesh
  bf::reduce(array, Kokkos::MinLoc<double, int, Kokkos::HostSpace>(least));
  // error: blockfold::fill_ghosts: the condition must be Constant, ZeroGradient, Periodic, Reflecting
  bf::fill_ghosts(rho, 1.0);
  // error: blockfold::fill_ghosts: on a mesh, make the Axis periodic and call exchange_ghosts
  bf::fill_ghosts(array, bf::Periodic{});
  // error: blockfold::exchange_ghosts: expected a writable MeshArray
  bf::exchange_ghosts(rho);

  // error: blockfold::reduce_into: a predicate needs with_identity or with_initial
  bf::reduce_into(out, rho, add);
  // error: blockfold::reduce_into: there must be one View for each reducer
  bf::reduce_into(out, rho, bf::Min{}, bf::Max{});
  // error: blockfold::reduce_into: each result must convert to its View's value type
  bf::reduce_into(out, rho, bf::ArgMax{});
  // error: blockfold::reduce_into: the output goes before the field, and is a writable View of rank 0 or 1
  bf::reduce_into(rho, bf::Sum{});
}

void misuse_groupings(const bf::HostBlock<double, 3>& rho, const bf::HostBlock<Pair, 2>& pairs,
                      const Kokkos::View<double*, Kokkos::HostSpace>& line, const bf::Edges& edges) {
  const auto add = [](double a, double b) { return a + b; };

  // error: blockfold::reduce: reduce and reduce_into take one grouping, between the field and the reducers
  bf::reduce(rho, bf::Sum{}, bf::keep_axes(0));
  // error: blockfold::reduce: the grouping names more axes than the field has
  bf::reduce(line, bf::keep_axes(0, 1), bf::Sum{});
  // error: blockfold::windows: it takes one width for each of the field's axes
  bf::reduce(rho, bf::windows(2, 2), bf::Sum{});
  // error: blockfold::per_block: the field must be on a mesh
  bf::reduce(line, bf::per_block(), bf::Sum{});
  // error: blockfold::reduce: with a grouping, a predicate, Difference or Quotient needs with_identity
  bf::reduce(rho, bf::keep_axes(0), add);
  // error: blockfold::bins: every reducer must be commutative
  bf::reduce(rho, bf::bins(rho, edges), bf::with_identity(add, 0));
  // error: blockfold::bins: the keys must have the field's rank or mesh
  bf::reduce(rho, bf::bins(line, edges), bf::Sum{});
  // error: blockfold::bins: the keys must be a block, a View or a field of numbers
  bf::reduce(pairs, bf::bins(pairs, edges), bf::Count{});
  // error: blockfold::at_level and slice: the field must be on the mesh that they were made for
  bf::reduce(rho, bf::AtLevel<3, 2>(), bf::Sum{});
  // error: blockfold::at_level and slice: they take one level, or one for each axis
  bf::slice(bf::Mesh<3>(), {1, 2}, 0, 0.5);
  // error: blockfold::at_level: the axes follow the level
  bf::at_level(bf::Mesh<3>(), 1, 0);
  // error: blockfold::reduce: segments and runs stay within a rank
  bf::reduce(bf::Ranks(), line, bf::segments({0, 1}), bf::Sum{});
  // error: blockfold::segments: the offsets must be integers
  bf::segments(line);
  // error: blockfold::segments and runs: offsets, flags and keys cannot be masked
  bf::runs(bf::where(line, line));
  // error: blockfold::reduce_into: the output must have one axis for each that the grouping gives
  bf::reduce_into(line, rho, bf::over_axes(0), bf::Sum{});
  // error: blockfold::reduce_into: with a grouping the output must be a writable View or a block
  bf::reduce_into(edges, rho, bf::keep_axes(0), bf::Sum{});
}

void misuse_reducers(const Kokkos::View<double*, Kokkos::HostSpace>& line,
                     const bf::HostBlock<Kokkos::Array<double, 3>, 1>& vectors,
                     const bf::HostBlock<Kokkos::complex<double>, 1>& waves) {
  // error: minus and divide are not associative, so use Difference or Quotient
  bf::reduce(line, bf::op::Minus{});
  // error: minus and divide are not associative, so use Difference or Quotient
  bf::reduce(line, bf::with_initial(bf::op::Divide{}, 1.0));
  // error: blockfold::reduce: a predicate must be associative
  bf::reduce(line, bf::op::Equal{});
  // error: blockfold::reduce: BitAnd, BitOr and BitXor need integers
  bf::reduce(line, bf::BitOr{});
  // error: blockfold::reduce: count_if, all_of, any_of and first_where need a function
  bf::reduce(line, bf::count_if(1.0));
  // error: blockfold::each: the field's cells must be arrays or tuples
  bf::reduce(line, bf::each(bf::Sum{}));
  // error: blockfold::each: it takes one reducer for all of a cell's values, or one for each
  bf::reduce(vectors, bf::each(bf::Sum{}, bf::Max{}));
  // error: blockfold::reduce: this reducer has no meaning for complex numbers
  bf::reduce(waves, bf::Max{});
  // error: blockfold::result_as: the reducer's result must convert to that type
  bf::reduce(line, bf::result_as<float>(bf::ArgMax{}));
  // error: blockfold::component: the field's cells must be arrays
  bf::component(line, 0);
  // error: blockfold::team_reducer: a predicate, Difference or Quotient needs with_identity
  bf::team_reducer<double>(bf::Difference{});
}

void misuse_of_quantiles(const bf::HostBlock<double, 1>& line, const bf::HostBlock<Pair, 1>& pairs,
                         const bf::HostBlock<long double, 1>& wide) {
  // error: a median or quantile may take several passes
  bf::reduce_state(line, bf::Median{});
  // error: a median or quantile may take several passes
  bf::team_reducer<double>(bf::Quantile{0.9});
  // error: blockfold::reduce: a median or quantile needs real numbers
  bf::reduce(pairs, bf::Median{});
  // error: values and weights must be no wider than double
  bf::reduce(wide, bf::Median{});
  // error: blockfold::reduce_into: each result must convert
  bf::reduce_into(Kokkos::View<double, Kokkos::HostSpace>(), line, bf::Quantiles{0.1, 0.9});
}

void misuse_of_wrap(const bf::Mesh<3>& mesh, const Kokkos::View<double*****>& u) {
  // error: blockfold::wrap: the width of the ghosts is written as Ghosts{2}
  bf::wrap(mesh, u, 0, 2);
}

void misuse_of_statistics(const bf::HostBlock<double, 1>& line, const bf::HostBlock<long double, 1>& wide) {
  // error: blockfold::reduce: Covariance and Correlation need cells of two numbers
  bf::reduce(line, bf::Covariance{});
  // error: blockfold::exact: a weighted Covariance or Correlation has no exact form
  bf::reduce(bf::weighted(bf::zip(line, line), line), bf::exact(bf::Correlation{}));
  // error: blockfold::zip: expected one or more blocks, Views or fields
  bf::zip(line, 2.0);
  // error: blockfold::Fingerprint: the field's values must be numbers of at most 64 bits
  bf::reduce(wide, bf::Fingerprint{});
  // error: blockfold::team_reducer: it has no Fingerprint
  bf::team_reducer<double>(bf::Fingerprint{});
  // error: blockfold::Largest: it keeps from 1 to 256 cells
  bf::reduce(line, bf::Largest<1000>{});
}

void misuse_of_nan(const bf::HostBlock<double, 1>& line, const bf::HostBlock<Pair, 1>& pairs) {
  // error: blockfold::skip_nan: it goes around the field
  bf::reduce(bf::skip_nan(bf::Min{}), bf::Sum{});
  // error: blockfold::skip_nan: the field's cells must be numbers
  bf::skip_nan(pairs);
  // error: blockfold::require_finite: it goes around a reducer
  bf::require_finite(line);
  // error: blockfold::require_finite: the field's cells must be numbers
  bf::reduce(pairs, bf::require_finite(bf::Count{}));
  // error: blockfold::team_reducer: a kernel cannot throw
  bf::team_reducer<double>(bf::require_finite(bf::Min{}));
}

void misuse_of_order(const bf::HostBlock<float, 1>& line, const bf::HostBlock<Pair, 1>& pairs,
                     const Kokkos::View<double, Kokkos::HostSpace>& out, const bf::Workspace& workspace) {
  // error: a workspace, ranks and a Root go first, before any output and the field
  bf::reduce(line, bf::Sum{}, bf::Ranks());
  // error: a workspace, ranks and a Root go first, before any output and the field
  bf::reduce(bf::Ranks(), line, bf::Median{}, bf::Root{0});
  // error: a workspace, ranks and a Root go first, before any output and the field
  bf::reduce_into(out, bf::Ranks(), line, bf::Sum{});
  // error: write a communicator as mpi_ranks(communicator) and a root as Root{rank}
  bf::reduce(bf::Ranks(), 0, line, bf::Sum{});
  // error: blockfold::reduce: the grouping and the reducers go after the field
  bf::reduce(bf::AtLevel<3, 2>(), line, bf::Sum{});
  // error: blockfold::reduce: a call takes one field, so combine several with zip(x, y)
  bf::reduce(line, line, bf::Covariance{});
  // error: to leave them in a View, use reduce_into or start_reduce_into
  (void)bf::start_reduce(bf::Ranks(), out, line, bf::Min{});
  // error: blockfold::Workspace: a call writes to its workspace
  bf::reduce(workspace, line, bf::Count{});
  // error: for several values return a Kokkos::Array in place of a struct
  bf::weighted(pairs, line);
}

void misuse_of_outputs(const bf::HostBlock<float, 1>& line,
                       const Kokkos::View<double[3], Kokkos::HostSpace>& row,
                       const Kokkos::View<std::uint64_t, Kokkos::HostSpace>& word) {
  // error: a View of rank 1 needs exactly one entry for each result
  bf::reduce_into(row, line, bf::Min{}, bf::Max{});
  // error: to share one View, every result must convert to its value type
  bf::reduce_into(row, line, bf::Min{}, bf::Max{}, bf::ArgMax{});
  // error: Digest for Fingerprint
  bf::reduce_into(word, line, bf::Fingerprint{});
}

void misuse_of_parameters(const bf::HostBlock<float, 1>& line, const bf::LogicalLocation* locations) {
  // error: for several write Quantiles{0.1, 0.9}
  (void)bf::Quantile{0.1, 0.9};
  // error: blockfold::Quantiles: the number of shares is fixed at compile time
  (void)bf::Quantiles{std::vector{0.1, 0.9}};
  // error: Covariance and Correlation take their fields from the call
  (void)bf::Covariance{line, line};
  // error: Covariance and Correlation take their fields from the call
  (void)bf::Correlation{line.view(), line.view()};
  // error: the count is a template argument, as in Largest<5>{}
  (void)bf::Largest{5};
  // error: the count is a template argument, as in Smallest<5>{}
  (void)bf::Smallest{5};
  // error: blockfold::State::finish: only a state with a grouping takes ranks
  bf::reduce_state(line, bf::Count{}).finish(bf::Ranks());
  // error: pass a pointer as std::span(pointer, count)
  bf::Mesh<1>::from_tree({}, {1}, 0, locations);
}

void misuse_of_bind(bf::Diagnostics& diagnostics, const bf::MeshArray<double, 3>& rho) {
  // error: put a weight in the text
  diagnostics.bind("rho", bf::by_volume(rho));
  // error: define a constant in the text
  diagnostics.bind("gamma", 1.4);
}
