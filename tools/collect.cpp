#include "collect.hpp"

#include <cstddef>
#include <filesystem>
#include <map>
#include <type_traits>
#include <utility>

#include <assay/core/channels.hpp>
#include <assay/io/files.hpp>

#include "file_kind.hpp"
#include "progress.hpp"
#include "tensor_source.hpp"

namespace program {
namespace {

/// Returns a histogram of the tensor, or of each of its channels.
histogram_group count_tensor(const assay::dispatch& exec, const std::string& name,
                             const assay::any_view& x, const calibrate_options& options) {
    namespace detail = assay::detail;
    using access = detail::any_view_access;
    if (is_complex(access::type(x))) {
        detail::fail("complex numbers cannot be calibrated; leave them out with --only");
    }
    histogram_group group{name, options.axis.has_value()};
    assay::extents shape = x.shape();
    std::int64_t count = 1;
    std::int64_t stride = 0;
    if (options.axis) {
        const std::size_t axis = detail::checked_axis("--axis", *options.axis, shape);
        count = std::exchange(shape[axis], 1);
        stride = x.size() > 0 ? x.strides()[axis] : 0;
    }
    for (std::int64_t channel = 0; channel < count; ++channel) {
        assay::streaming_histogram<double> h{options.bins};
        with_number_type(access::type(x), [&]<class T>(std::type_identity<T>) {
            state_of(h).add(
                exec, detail::strided<T>{static_cast<const T*>(access::data(x)) + channel * stride,
                                         shape, x.strides()});
        });
        group.channels.push_back({name, x.type(), "linear", std::move(h)});
    }
    return group;
}

class collector {
public:
    std::vector<histogram_group> groups;

    collector(const request& given, const calibrate_options& options)
        : given_{given}, options_{options} {}

    void add_tensors(const std::string& path) {
        const tensor_source source = open_tensors(path);
        for (const std::string& name : source.names) {
            if (is_selected(options_.only, name)) {
                const assay::any_view x = source.read(name);
                assay::detail::about_file(assay::detail::joined(path, ": ", name), [&] {
                    add(count_tensor(given_.exec, name, x, options_));
                });
            }
        }
    }

    void add_histograms(const std::string& path) {
        histogram_set set = load_histogram_set(path);
        assay::detail::about_file(path, [&] {
            if (set.holds == "list") {
                add({std::filesystem::path{path}.stem().string(), true, std::move(set.histograms)});
                return;
            }
            for (named_histogram& each : set.histograms) {
                if (is_selected(options_.only, each.name)) {
                    add({each.name, false, {each}});
                }
            }
        });
    }

private:
    void add(histogram_group more) {
        const auto [found, is_new] = indices_.emplace(more.name, groups.size());
        if (is_new) {
            groups.push_back(std::move(more));
            return;
        }
        std::vector<named_histogram>& sums = groups[found->second].channels;
        if (sums.size() != more.channels.size()) {
            assay::detail::fail("it has ", assay::detail::counted(more.channels.size(), "channel"),
                                ", but an earlier tensor of its name has ", sums.size());
        }
        for (std::size_t channel = 0; channel < sums.size(); ++channel) {
            sums[channel] += more.channels[channel];
        }
    }

    const request& given_;
    const calibrate_options& options_;
    std::map<std::string, std::size_t> indices_;
};

}  // namespace

std::vector<histogram_group> collect(const request& given, const calibrate_options& options) {
    collector all{given, options};
    for (std::size_t i = 0; i < given.files.size(); ++i) {
        const std::string& path = given.files[i];
        const progress_line progress{given.to, i, given.files.size(), path};
        switch (kind_of(path)) {
            case file_kind::joint_histogram:  // its reader says why it is refused
            case file_kind::histograms: all.add_histograms(path); break;
            case file_kind::trace:
                assay::detail::fail(
                    assay::detail::printable(path),
                    ": a trace has no values to calibrate; name the folder of its kept tensors");
            default: all.add_tensors(path); break;
        }
    }
    if (all.groups.empty()) {
        assay::detail::fail("there is nothing to calibrate",
                            options.only ? ", since no name matches --only" : "");
    }
    return std::move(all.groups);
}

}  // namespace program
