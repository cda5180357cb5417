const SEGMENT = /^\w[\w.-]*$/;
const RESERVED_PATH =
  /^(?:(?:plan\.json|run\.jsonl|control\.jsonl|harness\.json|trail|GATE-[^/]+\.(?:approved|pending|rejected)|[^/]+\.attempt-\d+\.out)(?:\/|$))/i;

/** The path under which a rejected draft is kept. */
export const draftPath = (nodeId: string, attempt: number): string => `${nodeId}.attempt-${attempt}.out`;

/** Why a node may not write its output to this path in the run's folder, or undefined if it may. */
export function faultInPath(path: string): string | undefined {
  const segments = path.split('/');
  if (path.length > 256 || segments.some(({ length }) => length > 200))
    return 'is too long: 256 characters at most, and 200 between slashes';
  if (!segments.every((segment) => SEGMENT.test(segment.replace(/\$\{\w+\}/g, 'x'))))
    return 'must be names joined by "/". Each starts with an ASCII letter, a digit or "_", and may also hold "." and "-"';
  return RESERVED_PATH.test(path) ? "names one of the run's own files. Choose another" : undefined;
}
