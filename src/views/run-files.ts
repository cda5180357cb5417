import { dirOf } from '../core/base/project.ts';
import { lines, oneLine, paragraphs } from '../core/base/text.ts';
import { declaredTasks } from '../core/state/candidates.ts';
import { agentsOf, type Run, taskOf } from '../core/state/run.ts';
import { directivesOf, storiesOf } from './stories.ts';

// A run as plain files, for people and other programs.

const planOf = (run: Run): object =>
  run.workflow?.plan ?? {
    kind: run.kind.name,
    name: oneLine(run.goal, 200),
    tasks: declaredTasks(run).map(({ id, title, description, role, acceptance, dependsOn, files }) => {
      return { id, title, description, role, acceptance, dependsOn, files };
    }),
  };

const metadataOf = (run: Run): object => ({
  runId: run.id,
  kind: run.kind.name,
  task: run.goal,
  source: (run.prd ?? run.workflow)?.file,
  project: dirOf(run.project),
  branch: run.branch,
  base: run.base,
  startedAt: new Date(run.startedAt).toISOString(),
  provider: run.provider,
  agents: agentsOf(run).map(({ id, role, provider, session }) => ({ id, role, provider, model: session?.model })),
  settings: run.settings,
});

function taskListOf(run: Run): string {
  const items = storiesOf(run).map(({ id, title, status, criteria, reviewers }) => {
    const { reason, commit, dependsOn } = taskOf(run, id);
    const box = status === 'done' ? '[x]' : '[ ]';
    const marked = (marks: (boolean | undefined)[]) =>
      marks
        .flatMap((met, i) => (met === undefined ? [] : [` (${reviewers[i]?.name}: ${met ? 'met' : 'not met'})`]))
        .join('');
    return lines(
      `- ${box} **[${id}] ${title}**`,
      `  - Outcome: ${status}${commit ? ` as ${commit}` : ''}${reason ? `: ${oneLine(reason, 1000)}` : ''}`,
      dependsOn.length > 0 && `  - After: ${dependsOn.join(', ')}`,
      ...criteria.map(({ text, marks }) => `  - ${box} ${oneLine(text, 4000)}${marked(marks)}`),
    );
  });
  return `${paragraphs(`# ${oneLine(run.goal, 200)}`, lines(...items))}\n`;
}

function directiveListOf(run: Run): string {
  const entries = directivesOf(run).map(({ round, at, by, action, taskId, instructions, frontend, reason }) =>
    lines(
      `## Round ${round}, ${new Date(at).toISOString()}, by ${by}\n`,
      `ACTION: ${action}`,
      taskId && `SUBTASK: ${taskId}`,
      frontend !== undefined && `FRONTEND: ${frontend}`,
      instructions && `INSTRUCTIONS: ${instructions}`,
      `REASON: ${reason}`,
    ),
  );
  return `${paragraphs('# Directives', ...entries)}\n`;
}

/** The stories as they stand, in a form that `--prd` reads. A merge of the base branch is no story. */
function prdOf(run: Run): object {
  const stories = declaredTasks(run).filter(({ merges }) => merges === undefined);
  const userStories = stories.map(({ id, title, description, acceptance, dependsOn, files, phase }) => {
    return { id, title, description, acceptanceCriteria: acceptance, dependsOn, files, passes: phase === 'done' };
  });
  return { name: oneLine(run.goal, 200), qualityGates: run.prd?.gates, userStories };
}

/** The files that describe a run in its folder, by path. An object is written as JSON. */
export function recordsOf(run: Run): Record<string, string | object> {
  const records = {
    'plan.json': planOf(run),
    'trail/metadata.json': metadataOf(run),
    'trail/tasks.md': taskListOf(run),
  };
  if (!run.prd) return records;
  return { ...records, 'trail/directives.md': directiveListOf(run), 'trail/prd.json': prdOf(run) };
}
