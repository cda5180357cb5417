import { InputError } from '../core/base/errors.ts';
import type { Run } from '../core/state/run.ts';

export function assertHasBranch({ id, kind }: Run): void {
  if (kind.usesRepository) return;
  throw new InputError(
    `Run ${id} is ${kind.title.toLowerCase()}, so it has no branch. Its results are files in its runDir.`,
  );
}
