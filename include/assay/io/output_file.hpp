#pragma once

// Writes files so that a failure, a crash or a second writer loses nothing.

#include <cerrno>
#include <cstddef>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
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

/// Locks an open file with `flock`, and throws if a `file_recorder` holds it. On a file system that
/// has no locks, this succeeds.
[[gnu::cold]] inline void lock_file(int descriptor, int kind, const std::filesystem::path& shown) {
    if (flock(descriptor, kind | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
        fail("cannot write ", printable(shown.string()), ": a file_recorder has it open");
    }
}

/// A file that is open for writing. Every failure throws an error that names the file.
class output_file {
public:
    /// Creates or empties the file. Errors call it `shown`, which may differ from `path`.
    output_file(const std::filesystem::path& path, std::filesystem::path shown)
        : output_file{std::fopen(path.c_str(), "wbe"), std::move(shown)} {}

    /// Creates a file in `folder` that has no name until `give_name`, so that nothing is left of it
    /// if the process is killed. Some file systems, such as NFS, cannot; the result is then empty.
    [[gnu::cold]] static std::optional<output_file> unnamed(const std::filesystem::path& folder,
                                                            const std::filesystem::path& shown) {
#ifdef O_TMPFILE
        const int descriptor = open(folder.c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666);
        if (descriptor >= 0 && access(link_to(descriptor).c_str(), F_OK) == 0) {
            return output_file{fdopen(descriptor, "wb"), shown};
        }
        ::close(descriptor);
#endif
        return std::nullopt;
    }

    void give_name(const std::filesystem::path& path) {
        check(linkat(AT_FDCWD, link_to(fileno(file_.get())).c_str(), AT_FDCWD, path.c_str(),
                     AT_SYMLINK_FOLLOW) == 0);
    }

    /// It is not an error if the file system has no permissions.
    void set_permissions(std::filesystem::perms allowed) {
        fchmod(fileno(file_.get()), static_cast<mode_t>(allowed));
    }

    /// Creates or empties the file, and locks it until it is closed. If it is locked already, this
    /// throws and leaves the file as it is. Devices and pipes are not locked.
    [[gnu::cold]] static output_file locked(const std::filesystem::path& path) {
        output_file file{std::fopen(path.c_str(), "abe"), path};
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
        /// Unlocks first, since a forked child shares the lock and would otherwise keep it.
        int operator()(std::FILE* file) const {
            flock(fileno(file), LOCK_UN);
            return std::fclose(file);
        }
    };

    [[gnu::cold]] output_file(std::FILE* file, std::filesystem::path shown)
        : shown_{std::move(shown)}, file_{file} {
        check(file_ != nullptr);
    }

    static std::string link_to(int descriptor) { return joined("/proc/self/fd/", descriptor); }

    void check(bool succeeded) const {
        if (!succeeded) {
            fail_on_file("write", shown_);
        }
    }

    std::filesystem::path shown_;
    std::unique_ptr<std::FILE, closer> file_;
};

/// Makes a rename within `folder` survive a power failure. It is not an error if the folder may
/// not be read, or if its file system cannot sync folders.
[[gnu::cold]] inline void sync_folder(const std::filesystem::path& folder) {
    if (const file_descriptor opened{folder};
        opened.number >= 0 && fsync(opened.number) != 0 && errno != EINVAL) {
        fail_on_file("sync", folder);
    }
}

/// A temporary file that takes the place of `path` in `commit`. Without that call, it is removed.
class file_replacement {
public:
    [[gnu::cold]] explicit file_replacement(const std::filesystem::path& path)
        : path_{path},
          target_{replaceable_target(path)},
          temporary_{target_.parent_path() / joined(".assay-", hex_text(random_seed()))},
          file_{output_file::unnamed(target_.parent_path(), path)},
          has_name_{!file_} {
        if (!file_) {
            file_.emplace(temporary_, path);
        }
        std::error_code ignored;
        if (const auto old = std::filesystem::status(target_, ignored); exists(old)) {
            file().set_permissions(old.permissions());
        }
    }

    file_replacement(const file_replacement&) = delete;
    file_replacement& operator=(const file_replacement&) = delete;

    [[gnu::cold]] ~file_replacement() {
        if (std::error_code ignored; has_name_) {
            std::filesystem::remove(temporary_, ignored);
        }
    }

    output_file& file() { return *file_; }  // NOLINT(*-optional-access): set by the constructor

    /// Does all that may fail for want of space, so that several files can be committed together.
    /// Without this call, a power failure soon after `commit` may lose the file.
    void sync() {
        file().sync();
        is_synced_ = true;
    }

    [[gnu::cold]] void commit() {
        file().flush();
        if (!has_name_) {
            file().give_name(temporary_);
            has_name_ = true;
        }
        file().close();
        std::error_code problem;
        std::filesystem::rename(temporary_, target_, problem);
        if (problem) {
            fail_on_file("write", path_, problem);
        }
        has_name_ = false;
        if (is_synced_) {
            sync_folder(target_.parent_path());
        }
    }

private:
    /// Follows links. Throws if the target is not a regular file, or if a `file_recorder` has it
    /// open, whose later steps would be lost.
    [[gnu::cold]] static std::filesystem::path replaceable_target(
        const std::filesystem::path& path) {
        std::filesystem::path target = resolved(path);
        std::error_code ignored;
        const std::filesystem::file_status old = std::filesystem::status(target, ignored);
        if (exists(old) && !is_regular_file(old)) {
            fail("cannot write ", printable(path.string()), ": it is not a regular file");
        }
        if (const file_descriptor opened{target}; opened.number >= 0) {
            lock_file(opened.number, LOCK_SH, path);
        }
        return target;
    }

    std::filesystem::path path_;
    std::filesystem::path target_;
    std::filesystem::path temporary_;
    std::optional<output_file> file_;
    /// Whether the file is at `temporary_`.
    bool has_name_;
    bool is_synced_ = false;
};

/// Calls `write(output_file&)` on a new file, which takes the place of `path` only once it is
/// whole.
template <class Write>
void replace_file(const std::filesystem::path& path, const Write& write) {
    work_on_file("write", path, [&] {
        file_replacement replacement{path};
        write(replacement.file());
        replacement.sync();
        replacement.commit();
    });
}

}  // namespace assay::detail
