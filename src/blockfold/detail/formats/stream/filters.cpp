#include <blockfold/detail/formats/stream/filters.hpp>

#include <zlib.h>

#include <algorithm>
#include <limits>

#if BLOCKFOLD_HAS_LZF
#include <lzf.h>
#endif

namespace blockfold::formats::detail {
namespace {

constexpr H5Z_filter_t lzf_filter = 32000;

/// h5py gives a chunk's size as the third parameter. Other writers may not, and an earlier filter may have
/// changed it.
std::size_t run_lzf(unsigned flags, std::size_t count, const unsigned parameters[], std::size_t bytes,
                    std::size_t* capacity, void** chunk) {
  if ((flags & H5Z_FLAG_REVERSE) == 0) return 0;
  // Three bytes of lzf make 264 at most.
  const std::size_t most = 88 * bytes;
  for (std::size_t room = count >= 3 && parameters[2] > 0 ? parameters[2] : bytes + 1;; room *= 2) {
    void* const decoded = H5allocate_memory(room, true);
    if (decoded == nullptr) return 0;
    if (const std::size_t made = decompress(lzf_filter, *chunk, bytes, decoded, room); made > 0) {
      H5free_memory(*chunk);
      *chunk = decoded;
      *capacity = room;
      return made;
    }
    H5free_memory(decoded);
    if (room >= most) return 0;
  }
}

}  // namespace

void register_filters() {
  const H5Z_class2_t lzf{H5Z_CLASS_T_VERS, lzf_filter, 0, 1, "lzf", nullptr, nullptr, run_lzf};
  // The program may have one of its own, which can also write.
  if (can_decompress(lzf_filter) && H5Zfilter_avail(lzf_filter) <= 0) H5Zregister(&lzf);
}

bool can_decompress(H5Z_filter_t filter) {
  constexpr bool has_lzf = BLOCKFOLD_HAS_LZF != 0;
  return filter == H5Z_FILTER_DEFLATE || (has_lzf && filter == lzf_filter);
}

std::size_t decompress([[maybe_unused]] H5Z_filter_t filter, const void* from, std::size_t bytes, void* to,
                       std::size_t room) {
#if BLOCKFOLD_HAS_LZF
  if (filter == lzf_filter) {
    constexpr std::size_t most = std::numeric_limits<unsigned>::max();
    if (bytes == 0 || bytes > most) return 0;
    return lzf_decompress(from, static_cast<unsigned>(bytes), to,
                          static_cast<unsigned>(std::min(room, most)));
  }
#endif
  uLongf made = room;
  return uncompress(static_cast<Bytef*>(to), &made, static_cast<const Bytef*>(from), bytes) == Z_OK ? made
                                                                                                    : 0;
}

}  // namespace blockfold::formats::detail
