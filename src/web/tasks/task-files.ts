import { invalidValue } from '../../core/base/problems.ts';
import type { Project } from '../../core/base/project.ts';
import { itemsOf } from '../ui/items.ts';

/** The paths and globs in a task's Files field. It throws if one could name no file of the repository. */
export function taskFilesIn(text: string, { subdir }: Project): string[] {
  const depth = itemsOf(subdir, '/').length;
  const isOutside = (path: string) => path.startsWith('/') || path.startsWith('../'.repeat(depth + 1));
  const outside = itemsOf(text).find(isOutside);
  if (outside) throw invalidValue('files', `Give ${outside} as a path inside the project, such as src/app.ts.`);
  return itemsOf(text);
}
