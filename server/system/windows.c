#include "server/system/system.h"

#ifdef _WIN32

#include "core/base/error.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <windows.h>

/* A draft must be removable while it is open. */
#define SHARE_ALL (FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE)
#define NAME_TRIES 100

static UINT former_code_page;
static void (*on_lost_page)(int number);

/* Sets errno from the last error, and returns -1. */
static int fail(void) {
    switch (GetLastError()) {
    case ERROR_FILE_NOT_FOUND:
    case ERROR_PATH_NOT_FOUND:
        errno = ENOENT;
        break;
    case ERROR_FILE_EXISTS:
    case ERROR_ALREADY_EXISTS:
        errno = EEXIST;
        break;
    case ERROR_ACCESS_DENIED:
    case ERROR_SHARING_VIOLATION:
        errno = EACCES;
        break;
    case ERROR_DISK_FULL:
        errno = ENOSPC;
        break;
    case ERROR_BROKEN_PIPE:
    case ERROR_NO_DATA:
        errno = EPIPE;
        break;
    case ERROR_FILENAME_EXCED_RANGE:
        errno = ENAMETOOLONG;
        break;
    case ERROR_INVALID_NAME:
        errno = EINVAL;
        break;
    default:
        errno = EIO;
    }
    return -1;
}

static HANDLE handle_of(int fd) {
    return (HANDLE)_get_osfhandle(fd);
}

static void restore_console(void) {
    SetConsoleOutputCP(former_code_page);
}

void sb_system_start(void) {
    _set_fmode(O_BINARY);
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++) {
        _setmode(fd, O_BINARY);
    }
    DWORD mode;
    if (GetConsoleMode(handle_of(STDERR_FILENO), &mode)) {
        SetConsoleMode(handle_of(STDERR_FILENO), mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
    }
    former_code_page = GetConsoleOutputCP();
    SetConsoleOutputCP(CP_UTF8);
    atexit(restore_console);
}

void sb_become_batch_thread(void) {}

void sb_on_fatal_signal(void (*handler)(int number)) {
    signal(SIGINT, handler);
    signal(SIGBREAK, handler);
}

void sb_die_of(int number) {
    (void)number;
    restore_console();
    _exit((int)STATUS_CONTROL_C_EXIT);
}

void sb_straighten_path(char *path) {
    while ((path = strchr(path, '\\'))) {
        *path = '/';
    }
}

static bool names_a_device(const char *name) {
    static const char *const devices[] = {"CON", "PRN", "AUX", "NUL", "CONIN$", "CONOUT$"};
    size_t length = strcspn(name, ". ");
    for (size_t i = 0; i < SB_COUNT_OF(devices); i++) {
        if (length == strlen(devices[i]) && _strnicmp(name, devices[i], length) == 0) {
            return true;
        }
    }
    /* A port's number is a digit, or a superscript one. */
    return (_strnicmp(name, "COM", 3) == 0 || _strnicmp(name, "LPT", 3) == 0) &&
           (length == 4 ? strchr("0123456789", name[3]) != NULL : length == 5 && name[3] == '\xC2');
}

bool sb_is_reserved_in_name(const char *name, const char *at) {
    return strchr("/\\<>:\"|?*", *at) || (!at[1] && strchr(". ", *at)) ||
           (at == name && names_a_device(name));
}

static HANDLE open_to_ask(const char *path, DWORD flags) {
    return CreateFileA(path, 0, SHARE_ALL, NULL, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS | flags,
                       NULL);
}

static int describe(HANDLE file, struct stat *status) {
    *status = (struct stat){.st_mode = S_IFCHR};
    BY_HANDLE_FILE_INFORMATION facts;
    if (file != INVALID_HANDLE_VALUE && GetFileType(file) != FILE_TYPE_DISK) {
        return 0;
    }
    if (file == INVALID_HANDLE_VALUE || !GetFileInformationByHandle(file, &facts)) {
        return fail();
    }
    /* A cloud drive's files are reparse points too, but stand for no other name. */
    FILE_ATTRIBUTE_TAG_INFO tag;
    bool is_link = facts.dwFileAttributes & FILE_ATTRIBUTE_REPARSE_POINT &&
                   GetFileInformationByHandleEx(file, FileAttributeTagInfo, &tag, sizeof tag) &&
                   IsReparseTagNameSurrogate(tag.ReparseTag);
    *status = (struct stat){
        .st_mode = facts.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY ? S_IFDIR
                   : is_link                                         ? S_IFLNK
                                                                     : S_IFREG,
        .st_dev = facts.dwVolumeSerialNumber,
        .st_ino = (uint64_t)facts.nFileIndexHigh << 32 | facts.nFileIndexLow,
        .st_size = (int64_t)facts.nFileSizeHigh << 32 | facts.nFileSizeLow,
        /* The times are only compared. */
        .st_mtim = {facts.ftLastWriteTime.dwHighDateTime,
                    (long)facts.ftLastWriteTime.dwLowDateTime},
    };
    return 0;
}

static int describe_path(const char *path, DWORD flags, struct stat *status) {
    HANDLE file = open_to_ask(path, flags);
    int result = describe(file, status);
    CloseHandle(file);
    return result;
}

int stat(const char *path, struct stat *status) {
    return describe_path(path, 0, status);
}

int lstat(const char *path, struct stat *status) {
    return describe_path(path, FILE_FLAG_OPEN_REPARSE_POINT, status);
}

int fstat(int fd, struct stat *status) {
    return describe(handle_of(fd), status);
}

/* It follows a whole chain of links, and only to a file that is there. */
ssize_t readlink(const char *path, char *target, size_t room) {
    struct stat status;
    if (lstat(path, &status) != 0 || !S_ISLNK(status.st_mode)) {
        return -1;
    }
    HANDLE file = open_to_ask(path, 0);
    DWORD length = GetFinalPathNameByHandleA(file, target, (DWORD)room, 0);
    CloseHandle(file);
    if (!length || length >= room) {
        return fail();
    }
    sb_straighten_path(target);
    return length;
}

int rename(const char *from, const char *to) {
    return MoveFileExA(from, to, MOVEFILE_REPLACE_EXISTING) ? 0 : fail();
}

static char *vary(char *pattern) {
    static uint32_t count;
    snprintf(pattern + strlen(pattern) - 6, 7, "%06lx",
             (GetCurrentProcessId() * 2654435761UL + count++) & 0xFFFFFF);
    return pattern;
}

char *mkdtemp(char *pattern) {
    for (int tries = 0; tries < NAME_TRIES; tries++) {
        if (CreateDirectoryA(vary(pattern), NULL)) {
            return pattern;
        }
    }
    fail();
    return NULL;
}

int sb_create_like(char *pattern, const char *target, const struct stat *old) {
    static _Alignas(8) char permissions[1 << 17]; /* a list of them has at most 64 KiB */
    DWORD size;
    /* Some file systems keep none. */
    bool inherits = old && GetFileSecurityA(target, DACL_SECURITY_INFORMATION, permissions,
                                            sizeof permissions, &size);
    SECURITY_ATTRIBUTES security = {sizeof security, inherits ? permissions : NULL, FALSE};
    for (int tries = 0; tries < NAME_TRIES; tries++) {
        HANDLE file = CreateFileA(vary(pattern), GENERIC_WRITE, SHARE_ALL, &security, CREATE_NEW,
                                  FILE_ATTRIBUTE_NORMAL, NULL);
        if (file != INVALID_HANDLE_VALUE) {
            return _open_osfhandle((intptr_t)file, O_BINARY);
        }
    }
    return fail();
}

/* The C library's own takes NUL for a terminal. */
int isatty(int fd) {
    DWORD mode;
    return GetConsoleMode(handle_of(fd), &mode);
}

bool sb_write_all(int fd, const char *bytes, size_t size) {
    for (DWORD written; size; bytes += written, size -= written) {
        if (!WriteFile(handle_of(fd), bytes, (DWORD)SB_MIN(size, INT_MAX), &written, NULL)) {
            return !fail();
        }
    }
    return true;
}

static LONG WINAPI on_exception(EXCEPTION_POINTERS *exception) {
    if (exception->ExceptionRecord->ExceptionCode == EXCEPTION_IN_PAGE_ERROR) {
        on_lost_page(0);
    }
    return EXCEPTION_CONTINUE_SEARCH;
}

const char *sb_map_file(int fd, size_t size, void (*on_loss)(int number)) {
    on_lost_page = on_loss;
    AddVectoredExceptionHandler(1, on_exception);
    HANDLE mapping = CreateFileMappingA(handle_of(fd), NULL, PAGE_READONLY, 0, 0, NULL);
    const char *bytes = mapping ? MapViewOfFile(mapping, FILE_MAP_READ, 0, 0, size) : NULL;
    if (!bytes) {
        fail();
    }
    return bytes;
}

#endif
