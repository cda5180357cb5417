import { z } from 'zod';

export const CONFIG_FILE = 'flightdeck.config.yaml';

/** Where a run's code lives. All paths are real and absolute, except `subdir`. */
export const projectSchema = z.object({
  /** The top of the user's checkout. */
  root: z.string(),
  /** The project's folder inside the repository, with `/` between names; empty at the top. */
  subdir: z.string(),
  /** The git folder that all worktrees of the repository share. */
  gitDir: z.string(),
});
export type Project = z.infer<typeof projectSchema>;

/** The absolute path of the project's folder in the user's checkout. */
export const dirOf = ({ root, subdir }: Project): string => (subdir ? `${root}/${subdir}` : root);

/** Makes a path relative to the project's folder instead of the repository. A path outside that folder is unchanged. */
export const fromProject = ({ subdir }: Project, path: string): string =>
  subdir && path.startsWith(`${subdir}/`) ? path.slice(subdir.length + 1) : path;
