import { basename, isAbsolute, relative, sep } from 'node:path';
import type { Detected } from '../core/base/outcomes.ts';
import type { Project } from '../core/base/project.ts';
import { USER } from '../core/base/roles.ts';
import { paragraphs, quote } from '../core/base/text.ts';
import type { Event } from '../core/events/event.ts';
import type { Start } from '../core/rules/lifecycle.ts';
import { beginRun } from '../core/rules/lifecycle.ts';
import { gitSettings } from '../git/settings.ts';
import { beginPrd } from '../kinds/prd/begin.ts';
import { beginWorkflow } from '../kinds/workflow/begin.ts';
import { hashOf, readText, type Source } from './source.ts';

export interface Job {
  task?: string;
  source?: Source;
  /** Files for the lead or the planner to read first. */
  context?: string[];
  /** A planner writes the stories of the task. */
  planned?: boolean;
}

export const warned = (text: string): Event => ({ type: 'run.warned', text });

/** The file's path from the top of the repository, if that commit has it. */
export async function trackedPath(project: Project, commit: string, file: string): Promise<string | undefined> {
  const path = relative(project.root, file).replaceAll(sep, '/');
  const { git } = await gitSettings(project);
  return path.startsWith('../') || isAbsolute(path) || !(await git.hasPath(commit, path)) ? undefined : path;
}

/** The first events of a run. */
export function openingOf(start: Omit<Start, 'goal'>, found: Detected, job: Job, tracked?: string): Event[] {
  const { task = '', source, context = [], planned } = job;
  const read = paragraphs(...context.map((file) => quote(file, readText(file))));
  const background = read ? { by: USER, text: read } : undefined;
  if (!source) {
    const given = { ...start, goal: task, background };
    return planned ? beginPrd(given, found, { background: '', gates: [], stories: [] }) : beginRun(given, found);
  }
  if (source.kind === 'workflow') {
    const { file, plan, warnings } = source;
    const hooked = Object.values(start.settings.hooks).some((commands) => commands.length > 0);
    return [
      ...beginWorkflow(start, { plan, hash: hashOf(plan), file, root: start.project.root }),
      ...warnings.map((warning) => warned(`${basename(file)}: ${warning}`)),
      ...(hooked ? [warned('A workflow has no worktree, so the configured hooks do not run.')] : []),
    ];
  }
  const { file, text, prd } = source;
  const { name = basename(file), gates, stories, warnings } = prd;
  if (stories.length === 0) {
    return [
      ...beginPrd({ ...start, goal: text, background }, found, { file, background: '', gates, stories }),
      warned(`${file} has no stories that could be made out, so the planner rewrites it.`),
    ];
  }
  const document = { file, tracked, background: prd.background, gates, stories };
  return [
    ...beginPrd({ ...start, goal: name, background }, found, document),
    ...warnings.map((warning) => warned(`${basename(file)}: ${warning}`)),
  ];
}
