// A process that shares the user's terminal could type into it with an ioctl, and their shell would run that text
// outside the sandbox. This seccomp filter refuses the two requests that do so. See bwrap(1), under --new-session.

const TYPING_REQUESTS = { TIOCSTI: 0x5412, TIOCLINUX: 0x541c };

/** The number of `ioctl` for each kind of program that x86-64 and ARM64 machines run, by its AUDIT_ARCH value. */
const IOCTL_CALLS = [
  { arch: 0xc000003e, call: 16 }, // x86-64
  { arch: 0xc000003e, call: 0x40000202 }, // x32
  { arch: 0x40000003, call: 54 }, // i386
  { arch: 0xc00000b7, call: 29 }, // ARM64
  { arch: 0x40000028, call: 54 }, // ARM
];

/** Offsets in `struct seccomp_data`. The kernel reads only the lower half of a request. */
const FIELD = { call: 0, arch: 4, request: 24 };
const RESULT = { allow: 0x7fff0000, permissionDenied: 0x00050001 };

type Instruction = [code: number, skipIfTrue: number, skipIfFalse: number, value: number];

const load = (offset: number): Instruction => [0x20, 0, 0, offset];
const skipUnless = (value: number, count: number): Instruction => [0x15, 0, count, value];
const give = (result: number): Instruction => [0x06, 0, 0, result];

function encode([code, skipIfTrue, skipIfFalse, value]: Instruction): Buffer {
  const bytes = Buffer.from([code, 0, skipIfTrue, skipIfFalse, 0, 0, 0, 0]);
  bytes.writeUInt32LE(value, 4);
  return bytes;
}

/** The filter as a classic BPF program, which is the form that `bwrap --seccomp` reads. */
export function terminalFilter(): Buffer {
  const refusals = IOCTL_CALLS.flatMap(({ arch, call }) =>
    Object.values(TYPING_REQUESTS).flatMap((request) => [
      ...[load(FIELD.arch), skipUnless(arch, 5)],
      ...[load(FIELD.call), skipUnless(call, 3)],
      ...[load(FIELD.request), skipUnless(request, 1)],
      give(RESULT.permissionDenied),
    ]),
  );
  return Buffer.concat([...refusals, give(RESULT.allow)].map(encode));
}
