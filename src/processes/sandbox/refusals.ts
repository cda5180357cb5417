/** How programs word the error of a write to a protected path. On Linux, replacing a protected file reads as "busy". */
const REFUSED_WRITE =
  process.platform === 'darwin'
    ? /operation not permitted|\bEPERM\b/i
    : /read-only file system|\bEROFS\b|(?:rename|config|move).{0,300}resource busy|\bEBUSY\b.{0,60}rename/i;

export const mentionsRefusedWrite = (output: string): boolean => REFUSED_WRITE.test(output);

export const SANDBOX_HINT =
  "a write was refused, probably by the sandbox; sandbox.write in the user's configuration allows a path";
