#pragma once

// The public header of the HDF5 component, blockfold::hdf5.

#include <blockfold/detail/support/standard.hpp>
#ifdef BLOCKFOLD_HAS_CXX20

#include <blockfold/io/snapshot.hpp>
#include <blockfold/io/write_snapshot.hpp>

#endif
