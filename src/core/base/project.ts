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

/** The folder that the user knows the project by. */
export const dirOf = ({ root, subdir }: Project): string => (subdir ? `${root}/${subdir}` : root);

/** A path from the top of the repository, as it is named from the project's folder. One outside it stays as it is. */
export const fromProject = ({ subdir }: Project, path: string): string =>
  subdir && path.startsWith(`${subdir}/`) ? path.slice(subdir.length + 1) : path;
