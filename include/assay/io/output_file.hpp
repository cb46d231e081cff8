#pragma once

// Writing a file so that a failure, a crash or a second writer loses nothing.

#include <cerrno>
#include <cstddef>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <string_view>
#include <system_error>
#include <utility>

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <assay/io/files.hpp>
#include <assay/sample/random_seed.hpp>

namespace assay::detail {

/// Takes a lock of this kind on an open file, and is an error if a `file_recorder` holds one. A
/// file system that has no locks lets everyone write.
inline void lock_file(int descriptor, int kind, const std::filesystem::path& shown) {
    if (flock(descriptor, kind | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
        fail("cannot write ", printable(shown.string()), ": a file_recorder has it open");
    }
}

/// A file or folder that is open only to be locked or synced. `descriptor` is -1 if opening failed.
struct open_entry {
    int descriptor;

    explicit open_entry(const std::filesystem::path& path)
        : descriptor{open(path.c_str(), O_RDONLY | O_CLOEXEC)} {}
    open_entry(const open_entry&) = delete;
    open_entry& operator=(const open_entry&) = delete;

    ~open_entry() {
        if (descriptor >= 0) {
            close(descriptor);
        }
    }
};

class output_file {
public:
    /// Creates or empties the file. Errors name `shown`.
    output_file(const std::filesystem::path& path, std::filesystem::path shown)
        : output_file{path, std::move(shown), "wbe"} {}

    /// The same, but the file is locked until it is closed. If it is locked already, that is an
    /// error, and the file stays as it is. Devices and pipes are not locked.
    static output_file locked(const std::filesystem::path& path) {
        output_file file{path, path, "abe"};
        const int descriptor = fileno(file.file_.get());
        struct stat status{};
        file.check(fstat(descriptor, &status) == 0);
        if (S_ISREG(status.st_mode)) {
            lock_file(descriptor, LOCK_EX, path);
            file.check(ftruncate(descriptor, 0) == 0);
        }
        return file;
    }

    void write(const void* bytes, std::size_t size) {
        check(std::fwrite(bytes, 1, size, file_.get()) == size);
    }
    void write(std::string_view text) { write(text.data(), text.size()); }

    /// Hands what was written to the operating system, so that it survives a crash of the process.
    void flush() { check(std::fflush(file_.get()) == 0); }

    /// Flushes and calls `fsync`, so that the data survives a power failure.
    void sync() {
        flush();
        check(fsync(fileno(file_.get())) == 0);
    }

    void close() { check(closer{}(file_.release()) == 0); }
    [[nodiscard]] bool is_open() const { return file_ != nullptr; }

private:
    struct closer {
        /// A forked child shares the lock, so closing alone would not release it.
        int operator()(std::FILE* file) const {
            flock(fileno(file), LOCK_UN);
            return std::fclose(file);
        }
    };

    output_file(const std::filesystem::path& path, std::filesystem::path shown, const char* mode)
        : shown_{std::move(shown)}, file_{std::fopen(path.c_str(), mode)} {
        check(file_ != nullptr);
    }

    void check(bool succeeded) const {
        if (!succeeded) {
            fail_on_file("write", shown_);
        }
    }

    std::filesystem::path shown_;
    std::unique_ptr<std::FILE, closer> file_;
};

/// Makes a rename within `folder` survive a power failure. That cannot be done for a folder that
/// may not be read, nor on every file system, and neither is an error.
inline void sync_folder(const std::filesystem::path& folder) {
    if (const open_entry opened{folder};
        opened.descriptor >= 0 && fsync(opened.descriptor) != 0 && errno != EINVAL) {
        fail_on_file("sync", folder);
    }
}

/// Calls `write(output_file&)` on a new file, which takes the place of `path` only once it is
/// whole.
template <class Write>
void replace_file(const std::filesystem::path& path, const Write& write) {
    work_on_file("write", path, [&] {
        const std::filesystem::path target = resolved(path);
        const std::filesystem::path folder = target.parent_path();
        std::error_code problem;
        const std::filesystem::file_status old = std::filesystem::status(target, problem);
        if (exists(old) && !is_regular_file(old)) {
            fail("cannot write ", printable(path.string()), ": it is not a regular file");
        }
        if (const open_entry opened{target}; opened.descriptor >= 0) {
            lock_file(opened.descriptor, LOCK_SH, path);  // a recorder's later steps would be lost
        }
        const std::filesystem::path draft = folder / joined(".assay-", hex_text(random_seed()));
        try {
            output_file file{draft, path};
            if (exists(old)) {
                std::filesystem::permissions(draft, old.permissions(), problem);
            }
            write(file);
            file.sync();
            file.close();
            if (std::filesystem::rename(draft, target, problem); problem) {
                fail_on_file("write", path, problem);
            }
        } catch (...) {
            std::filesystem::remove(draft, problem);
            throw;
        }
        sync_folder(folder);
    });
}

}  // namespace assay::detail
