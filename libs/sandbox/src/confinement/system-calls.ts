// Three seccomp filters apply at once, and the strictest verdict wins: refuse, ask, allow.
// The constants are the same on x86-64 and arm64.
import { constants } from 'node:os';

import { SINCE } from './files.ts';

type Test = [argument: number, mask: number, value: number];

interface Rule {
  call: string;
  action: number;
  /** All must hold. */
  when: Test[];
}

export type Filters = Record<'allowed' | 'refused' | 'asked', { otherwise: number; rules: Rule[] }>;

export type Profile = 'plain' | 'gpu';

const ALLOW = 0x7fff_0000;
const ASK = 0x7fc0_0000;
const PRETEND = 0x0005_0000;
const fail = (error: keyof typeof constants.errno): number => PRETEND | constants.errno[error];

export const AF_UNIX = 1;
const [AF_INET, AF_INET6] = [2, 10];
const [SOCK_STREAM, SOCK_SEQPACKET, SOCK_TYPE] = [1, 5, 0xf];
const [IPPROTO_IP, SOL_SOCKET, IPPROTO_TCP, IPPROTO_IPV6] = [0, 1, 6, 41];
const [IP_TOS, IPV6_V6ONLY, IPV6_TCLASS] = [1, 26, 67];
const MSG_FASTOPEN = 0x2000_0000;
const [O_RDONLY, O_ACCMODE, O_TRUNC] = [0, 3, 0x200];
const [MAP_SHARED, MAP_ANONYMOUS] = [1, 0x20];

/** Not F_SETOWN, which directs signals, nor leases, folder watches and larger pipes. */
const FCNTL = {
  DUPFD: 0,
  GETFD: 1,
  SETFD: 2,
  GETFL: 3,
  SETFL: 4,
  GETLK: 5,
  SETLK: 6,
  SETLKW: 7,
  OFD_GETLK: 36,
  OFD_SETLK: 37,
  OFD_SETLKW: 38,
  DUPFD_CLOEXEC: 1030,
  GETPIPE_SZ: 1032,
};
const IOCTL = {
  TCGETS: 0x5401,
  TCGETS2: 0x802c_542a,
  TIOCGWINSZ: 0x5413,
  FIONREAD: 0x541b,
  FIONBIO: 0x5421,
  FIONCLEX: 0x5450,
  FIOCLEX: 0x5451,
};
const PRCTL = {
  SET_PDEATHSIG: 1,
  GET_DUMPABLE: 3,
  SET_NAME: 15,
  GET_NAME: 16,
  CAPBSET_READ: 23,
  SET_NO_NEW_PRIVS: 38,
  GET_NO_NEW_PRIVS: 39,
};

/** Landlock judges those that name a file; the others touch only the caller and what it holds. */
const HARMLESS = `
  read readv pread64 preadv preadv2 write writev pwrite64 pwritev pwritev2 lseek sendfile splice
  copy_file_range close close_range dup dup2 dup3 pipe pipe2 flock fsync fdatasync ftruncate
  fadvise64 open openat creat access faccessat faccessat2 stat lstat fstat newfstatat statx statfs
  fstatfs readlink readlinkat getdents getdents64 getcwd chdir fchdir umask mkdir mkdirat rmdir
  mknod mknodat link linkat symlink symlinkat unlink unlinkat rename renameat renameat2 truncate

  brk mmap munmap mremap mprotect madvise msync mincore membarrier get_mempolicy
  pkey_alloc pkey_free pkey_mprotect

  execve execveat exit exit_group wait4 waitid arch_prctl set_tid_address set_robust_list rseq
  futex sched_yield sched_getaffinity sched_getparam sched_getscheduler sched_get_priority_max
  sched_get_priority_min getcpu getpriority getrlimit setrlimit getrusage times uname sysinfo
  getpid getppid gettid getpgrp getpgid getsid getuid geteuid getresuid getgid getegid getresgid
  getgroups capget getrandom

  rt_sigaction rt_sigprocmask rt_sigreturn rt_sigpending rt_sigsuspend rt_sigtimedwait sigaltstack
  signalfd4 restart_syscall pause alarm getitimer setitimer nanosleep clock_nanosleep clock_gettime
  clock_getres gettimeofday time timerfd_create timerfd_settime timerfd_gettime eventfd eventfd2
  poll ppoll select pselect6 epoll_create epoll_create1 epoll_ctl epoll_wait epoll_pwait epoll_pwait2

  sendto sendmsg sendmmsg recvfrom recvmsg recvmmsg shutdown getsockname getpeername getsockopt`;

export const STARTS_A_TASK = ['clone', 'fork', 'vfork'];
export const SENDS_A_SIGNAL = ['kill', 'tkill', 'tgkill', 'rt_sigqueueinfo', 'rt_tgsigqueueinfo'];

const names = (list: string): string[] => list.trim().split(/\s+/);
const is = (argument: number, value: number): Test => [argument, 0xffff_ffff, value];
const has = (argument: number, bits: number): Test => [argument, bits, bits];
const rule = (action: number, call: string, ...when: Test[]): Rule => ({ call, action, when });
const each = (action: number, calls: string[]): Rule[] => calls.map((call) => rule(action, call));

function only(call: string, argument: number, values: Record<string, number>): Rule[] {
  return Object.values(values).map((value) => rule(ALLOW, call, is(argument, value)));
}

/** Its sockets can listen, but nothing can `accept`, and `connect` is still held and judged. */
function forCuda(): Rule[] {
  const [NVIDIA, UVM_SETUP] = [0x4600, 0x3000_0000];
  return [
    rule(ALLOW, 'ioctl', [1, 0xff00, NVIDIA]),
    // The unified memory driver numbers its requests from 1 to 2047, with no type.
    rule(ALLOW, 'ioctl', [1, 0xffff_f800, 0]),
    rule(ALLOW, 'ioctl', [1, 0xffff_fffc, UVM_SETUP]),
    rule(ALLOW, 'socket', is(0, AF_UNIX), [1, SOCK_TYPE, SOCK_SEQPACKET]),
    ...each(ALLOW, names('bind listen memfd_create mlock munlock mbind set_mempolicy')),
  ];
}

export function filters(abi: number, profile: Profile): Filters {
  const asked = [
    ...each(ASK, ['connect', ...STARTS_A_TASK, ...SENDS_A_SIGNAL]),
    ...each(ASK, names('chmod fchmod fchmodat utimensat')),
    ...each(ASK, abi < SINCE.truncating ? ['truncate'] : []),
    // The first Landlock forbids every move between folders, even within a sandbox's own.
    ...each(ASK, abi < SINCE.moving ? names('rename renameat renameat2') : []),
    rule(ASK, 'rt_sigaction', is(0, constants.signals.SIGCHLD)),
    rule(ASK, 'mmap', has(3, MAP_SHARED | MAP_ANONYMOUS)),
  ];

  const refused = [
    // TCP Fast Open connects without connect().
    rule(fail('EOPNOTSUPP'), 'sendto', has(3, MSG_FASTOPEN)),
    rule(fail('EOPNOTSUPP'), 'sendmsg', has(2, MSG_FASTOPEN)),
    rule(fail('EOPNOTSUPP'), 'sendmmsg', has(3, MSG_FASTOPEN)),
    // Early Landlock takes these for reads, although they empty the file.
    ...[O_RDONLY, O_ACCMODE].flatMap((mode) => [
      rule(fail('EACCES'), 'open', [1, O_TRUNC | O_ACCMODE, O_TRUNC | mode]),
      rule(fail('EACCES'), 'openat', [2, O_TRUNC | O_ACCMODE, O_TRUNC | mode]),
    ]),
  ];

  const allowed = [
    ...each(ALLOW, [...names(HARMLESS), ...asked.map(({ call }) => call)]),
    ...only('fcntl', 1, FCNTL),
    ...only('ioctl', 1, IOCTL),
    ...only('prctl', 0, PRCTL),
    rule(ALLOW, 'prlimit64', is(0, 0)),
    rule(ALLOW, 'sched_setaffinity', is(0, 0)),
    rule(ALLOW, 'setpriority', is(0, 0), is(1, 0)),
    ...[AF_INET, AF_INET6].flatMap((family) =>
      [IPPROTO_IP, IPPROTO_TCP].map((protocol) =>
        rule(ALLOW, 'socket', is(0, family), [1, SOCK_TYPE, SOCK_STREAM], is(2, protocol)),
      ),
    ),
    // Not the IP options that route a packet through another host.
    ...only('setsockopt', 1, { SOL_SOCKET, IPPROTO_TCP }),
    rule(ALLOW, 'setsockopt', is(1, IPPROTO_IP), is(2, IP_TOS)),
    rule(ALLOW, 'setsockopt', is(1, IPPROTO_IPV6), is(2, IPV6_V6ONLY)),
    rule(ALLOW, 'setsockopt', is(1, IPPROTO_IPV6), is(2, IPV6_TCLASS)),
    // Not datagrams, which can be sent to any named socket.
    ...[SOCK_STREAM, SOCK_SEQPACKET].map((type) =>
      rule(ALLOW, 'socketpair', is(0, AF_UNIX), [1, SOCK_TYPE, type]),
    ),
    // Nothing leaves the process group, by which a sandbox is measured and killed.
    ...each(PRETEND, names('setsid setpgid')),
    // Errors that programs know how to live with.
    ...(profile === 'gpu' ? forCuda() : each(fail('EPERM'), ['bind', 'listen'])),
    ...each(fail('EPERM'), names('chown fchown lchown fchownat')),
    ...each(
      fail('EOPNOTSUPP'),
      names(`
      fallocate getxattr lgetxattr fgetxattr listxattr llistxattr flistxattr
      setxattr lsetxattr fsetxattr removexattr lremovexattr fremovexattr`),
    ),
  ];

  return {
    allowed: { otherwise: fail('ENOSYS'), rules: allowed },
    refused: { otherwise: ALLOW, rules: refused },
    asked: { otherwise: ALLOW, rules: asked },
  };
}
