import { homedir } from 'node:os';
import { z } from 'zod';
import { invalidValue } from '../../core/base/problems.ts';
import { USER } from '../../core/base/roles.ts';
import { OVERSIGHT_LEVELS } from '../../core/base/settings.ts';
import { plural } from '../../core/base/text.ts';
import { noteFields } from '../../core/commands/knowledge.ts';
import { boardsPage } from '../../engine/boards.ts';
import type { Cleaned } from '../../engine/clean.ts';
import { browse, foldersIn, nearestFolder } from '../../engine/files.ts';
import { preview } from '../../engine/settings.ts';
import { absolutePath } from '../../engine/start/absolute-path.ts';
import { outlineOf } from '../../engine/start/source.ts';
import { figuresOf, summaryOf } from '../../engine/summaries.ts';
import { type Context, HttpError, noInput, replace, route } from '../route.ts';

const SUMMARISED_RUNS = 20;

const projectDir = ({ engine, param }: Context) => engine.services.projects.byId(param('id')).dir;

function requireNoActiveRun({ engine }: Context, project: string): void {
  const [live] = engine.services.journal.list({ project, mode: 'active' });
  if (live) throw new HttpError(409, 'refused', `Run ${live.id} has not ended. Stop it first.`);
}

function requireNothingKept({ runs, dryRun }: Cleaned): void {
  const [kept] = runs.flatMap((run) => run.kept);
  if (!kept) return;
  const gone = dryRun ? 0 : runs.filter(({ deleted }) => deleted).length;
  const stays = gone > 0 ? `The project stays, less ${plural(gone, 'deleted run')}` : 'The project stays';
  throw new HttpError(409, 'refused', `${stays}, because this is kept. ${kept}`);
}

export const projectRoutes = {
  'GET /folders': route(
    'The folders in a folder; by default, in your home. With `near`, in the nearest folder at or above that path',
    z.object({ path: absolutePath.optional(), near: absolutePath.optional() }),
    ({ path, near }) => foldersIn(path ?? nearestFolder(near ?? homedir())),
  ),

  'GET /preview': route(
    'The checks, providers and warnings that a run would start with',
    z.object({ project: absolutePath }),
    ({ project }, { engine }) => preview(engine.services, project),
  ),

  'GET /outline': route(
    'What is understood of a PRD or a plan',
    z.object({ file: absolutePath, tag: z.string().min(1).max(200).optional() }),
    ({ file, tag }) => outlineOf(file, tag),
  ),

  'GET /projects': route('All projects', noInput, (_, { engine }) => engine.services.projects.all()),

  'POST /projects/:id': route(
    'Renames or archives a project, or sets its oversight level',
    z
      .strictObject({
        name: z.string().trim().min(1).max(100),
        archived: z.boolean(),
        oversight: z.enum(OVERSIGHT_LEVELS).nullable(),
      })
      .partial(),
    (changes, context) => {
      const { projects, watchers } = context.engine.services;
      if (changes.archived) requireNoActiveRun(context, projectDir(context));
      projects.update(projectDir(context), changes);
      watchers.emit('catalogChanged');
      return projects.byId(context.param('id'));
    },
  ),

  'DELETE /projects/:id': route(
    "Deletes an archived project's runs, knowledge and rules. Its folder and branches stay",
    noInput,
    async (_, context) => {
      const { engine, param } = context;
      const { dir, archived } = engine.services.projects.byId(param('id'));
      if (!archived) throw new HttpError(409, 'refused', 'Archive the project first.');
      requireNoActiveRun(context, dir);
      const clean = (dryRun: boolean) => engine.clean({ project: dir, olderThan: 'all', dryRun, stopped: true });
      // The dry run comes first, so that a refusal that can be foreseen deletes nothing.
      requireNothingKept(await clean(true));
      const cleaned = await clean(false);
      requireNothingKept(cleaned);
      const [resumed] = engine.services.journal.list({ project: dir });
      if (resumed) throw new HttpError(409, 'refused', `The project stays, since run ${resumed.id} went on meanwhile.`);
      engine.services.projects.delete(dir);
      engine.services.watchers.emit('catalogChanged');
      return cleaned;
    },
  ),

  'GET /projects/:id/figures': route("The figures of the project's last 20 runs", noInput, (_, context) =>
    figuresOf(context.engine, projectDir(context)),
  ),

  'GET /projects/:id/summaries': route("The summaries of the project's last 20 runs", noInput, (_, context) =>
    context.engine.services.journal
      .list({ project: projectDir(context), limit: SUMMARISED_RUNS })
      .flatMap(({ id }) => summaryOf(context.engine, id) ?? []),
  ),

  'GET /boards': route(
    'The task cards of all runs, newest first, in pages. `next` is the `offset` of the next page',
    z.object({ project: z.string().optional(), offset: z.coerce.number().int().min(0).default(0) }),
    ({ project, offset }, { engine }) => boardsPage(engine, project, offset),
  ),

  'GET /projects/:id/files': route(
    'A folder or a text file of the project',
    z.object({ path: z.string().max(4096).default('') }),
    ({ path }, context) => browse(projectDir(context), path),
  ),

  'GET /projects/:id/knowledge': route("The project's notes, decisions and lessons", noInput, (_, context) =>
    context.engine.services.knowledge.all(projectDir(context)),
  ),

  'POST /projects/:id/knowledge': route(
    'Stores an entry, replacing one with the same key',
    z.strictObject({
      ...noteFields,
      kind: z.enum(['note', 'decision', 'lesson']).default('note'),
      pinned: z.boolean().optional(),
      replace,
    }),
    ({ pinned, replace, ...note }, context) => {
      const { knowledge, secrets } = context.engine.services;
      const [project, entry] = [projectDir(context), { ...secrets.maskData(note), source: USER }];
      if (!replace && knowledge.has(project, entry.key))
        throw invalidValue('key', 'There is a note with this key already. Edit that one, or choose another key.');
      knowledge.edit(project, entry, Date.now(), pinned);
      return { ok: true };
    },
  ),

  'POST /projects/:id/knowledge/pin': route(
    'Pins an entry, so that every agent is given it, or unpins it',
    z.strictObject({ key: z.string(), pinned: z.boolean() }),
    ({ key, pinned }, context) => ({
      ok: context.engine.services.knowledge.setPinned(projectDir(context), key, pinned),
    }),
  ),

  'DELETE /projects/:id/knowledge': route('Deletes an entry', z.object({ key: z.string() }), ({ key }, context) => ({
    ok: context.engine.services.knowledge.delete(projectDir(context), key),
  })),

  'GET /projects/:id/rules': route('What is always allowed in the project', noInput, (_, context) =>
    context.engine.services.preferences.rules(projectDir(context)),
  ),

  'DELETE /projects/:id/rules': route(
    'Takes back such a rule',
    z.object({ rule: z.string() }),
    ({ rule }, context) => ({
      ok: context.engine.services.preferences.deleteRule(projectDir(context), rule),
    }),
  ),
};
