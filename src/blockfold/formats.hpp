#pragma once

// The files of blockfold and of other codes: their fields, their cells as a stream, and diagnostics of them.
// Link blockfold::formats.

#include <blockfold/detail/support/standard.hpp>
#ifdef BLOCKFOLD_HAS_CXX20

#include <blockfold/formats/compare.hpp>
#include <blockfold/formats/evaluate.hpp>
#include <blockfold/formats/field.hpp>
#include <blockfold/formats/quantity.hpp>
#include <blockfold/formats/source.hpp>
#include <blockfold/formats/stream.hpp>

#endif
