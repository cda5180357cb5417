import type { Node } from 'jsonc-parser';
import { InputError } from '../../core/base/errors.ts';
import { lines, listed, oneLine, paragraphs } from '../../core/base/text.ts';
import { lineFinder } from '../json.ts';
import { acceptanceOf, Fields, itemsOf, setField, textOf } from '../json-fields.ts';
import { CRITERIA_KEYS, filesOf } from '../prd-json.ts';
import { isDone, isToRun, planError, priorityOf, type ReadStory, type Stories } from '../story.ts';
import { type ReadBeside, readBeside } from './companions.ts';
import { hasOpenDependency, leaveOutDependants } from './left-out.ts';

const DEFAULT_TAG = 'master';
/** Task Master's own records, which say nothing about the work. */
const BOOKKEEPING = [
  'createdat',
  'updatedat',
  'complexity',
  'recommendedsubtasks',
  'expansionprompt',
  'parentid',
  'parenttaskid',
];

const entriesOf = (node: Node) =>
  (node.type === 'object' ? (node.children ?? []) : []).flatMap(({ children: [key, value] = [] }) =>
    key && value ? [{ key: String(key.value), value }] : [],
  );

const tasksUnder = (node: Node) =>
  entriesOf(node).find(({ key, value }) => /^tasks$/i.test(key) && value.type === 'array')?.value.children;

/** The lists of a file by tag. One from before Task Master had tags holds a single list, which it calls `master`. */
function tagsOf(tree: Node): Map<string, Node> {
  const tagged = entriesOf(tree).filter(({ value }) => tasksUnder(value));
  const tags = new Map(tagged.map(({ key, value }) => [key, value]));
  return tasksUnder(tree) && !tags.has(DEFAULT_TAG) ? new Map([[DEFAULT_TAG, tree], ...tags]) : tags;
}

/** Lists of tasks under tags, or one untagged list whose tasks have a status and a `testStrategy`. */
export function isTaskMaster(tree: Node): boolean {
  const tags = tagsOf(tree);
  const tasks = [...tags.values()].flatMap((tag) => tasksUnder(tag) ?? []);
  const has = (name: string) => (task: Node) => entriesOf(task).some(({ key }) => key.toLowerCase() === name);
  const others = entriesOf(tree).filter(({ key }) => !tags.has(key) && !/^(?:tasks|meta|metadata)$/i.test(key));
  if (tags.get(DEFAULT_TAG) === tree)
    return others.length === 0 && tasks.every(has('status')) && tasks.some(has('teststrategy'));
  if (tags.has(DEFAULT_TAG)) return true;
  return others.length === 0 && !tags.has('prd') && (tasks.some(has('teststrategy')) || tasks.some(has('subtasks')));
}

/** The tag that Task Master itself has selected, which it keeps in the folder above. */
function currentTag(beside: ReadBeside | undefined, warnings: string[]): string | undefined {
  return /"currentTag"\s*:\s*"([^"\\]+)"/.exec(readBeside(beside, '../state.json', warnings) ?? '')?.[1];
}

function chooseTag(
  tags: Map<string, Node>,
  wanted: string | undefined,
  beside: ReadBeside | undefined,
  warnings: string[],
): string {
  const filled = [...tags].flatMap(([name, tag]) => (tasksUnder(tag)?.length ? name : []));
  if (filled.length === 0) throw new InputError('It is a Task Master file with no tasks.');
  if (wanted !== undefined) {
    if (filled.includes(wanted)) return wanted;
    throw new InputError(
      `It has no tasks under the tag "${oneLine(wanted, 100)}". Those with tasks are: ${listed(filled, 30)}.`,
    );
  }
  const current = tags.size > 1 ? currentTag(beside, warnings) : undefined;
  const chosen = [current, DEFAULT_TAG].find((name) => name && filled.includes(name)) ?? filled[0] ?? '';
  const others = filled.filter((name) => name !== chosen);
  if (others.length > 0) {
    const why = chosen === current ? ', which is the current one in Task Master,' : '';
    warnings.push(`No tag was chosen, so "${chosen}"${why} is read. It also has tasks under: ${listed(others, 30)}.`);
  }
  return chosen;
}

const statusOf = (fields: Fields) => textOf(fields.take('status')).toLowerCase() || 'pending';
const isSetAside = (status: string) => /^(?:cancell?ed|deferred)$/.test(status);

/** A subtask as a part of its task's description. A bare number among its dependencies is a subtask of the same task. */
function readSubtask(node: Node, taskId: string) {
  const fields = new Fields(node);
  const full = (id: string) => (id.includes('.') ? id : `${taskId}.${id}`);
  const status = statusOf(fields);
  const needs = itemsOf(fields.take('dependencies')).map((each) => full(textOf(each)));
  const name = `${full(textOf(fields.take('id')))} ${textOf(fields.take('title')) || textOf(node.children ? undefined : node)}`;
  const isOpen = !isDone(status) && !isSetAside(status);
  const test = textOf(fields.take('teststrategy'));
  fields.all(...BOOKKEEPING);
  const text = isOpen
    ? lines(
        `Subtask ${name}${needs.length > 0 ? ` (after ${needs.join(', ')})` : ''}`,
        ...fields.all('description', 'details').map(textOf),
        test && `Test strategy: ${test}`,
        fields.rest(),
      )
    : `Subtask ${name} is ${status}, so leave it.`;
  return { node, text, isOpen, needs };
}

function readTask(source: string, node: Node, line: number, warnings: string[]) {
  const fields = new Fields(node);
  const id = textOf(fields.take('id'));
  const description = textOf(fields.take('description'));
  const title = textOf(fields.take('title')) || description;
  if (!id || !title) throw planError([`Line ${line}: a task needs an id and a title.`]);
  const status = statusOf(fields);
  const done = isDone(status) === true;
  if (!done && !isSetAside(status) && !/^(?:pending|in.progress|blocked)$/.test(status))
    warnings.push(`Line ${line}: ${id} has the status "${oneLine(status, 40)}", which counts as open.`);
  const subtasks = itemsOf(fields.take('subtasks')).map((each) => readSubtask(each, id));
  const open = subtasks.filter(({ isOpen }) => isOpen);
  fields.all(...BOOKKEEPING);
  const story: ReadStory = {
    id,
    line,
    title: oneLine(title, 200),
    acceptance: acceptanceOf(fields.take(...CRITERIA_KEYS)),
    dependsOn: itemsOf(fields.take('dependencies')).map(textOf),
    files: filesOf(fields),
    priority: priorityOf(textOf(fields.take('priority'))),
    done,
    leftOut: isSetAside(status) ? `it is ${status}` : undefined,
    description: paragraphs(
      description || title,
      textOf(fields.take('details')),
      fields.rest(),
      ...subtasks.map(({ text }) => text),
    ),
    // Task Master marks the subtasks too when a task is set to done.
    marks: (done ? [] : [node, ...open.map((subtask) => subtask.node)])
      .filter(({ children }) => children?.length)
      .map((each) => setField(source, each, 'status', 'done')),
  };
  return { story, status, hasOpenSubtasks: open.length > 0, ofSubtasks: open.flatMap(({ needs }) => needs) };
}

type Task = ReturnType<typeof readTask>;

/** A dependency on a subtask becomes one on its task. A subtask's own are only reported, as they may run both ways. */
function resolveDependencies({ story, ofSubtasks }: Task, ids: Set<string>, warnings: string[]): void {
  const warn = (text: string) => isToRun(story) && warnings.push(`Line ${story.line}: ${story.id} ${text}`);
  const taskOf = (name: string) => (ids.has(name) ? name : name.replace(/\..*/, ''));
  for (const name of story.dependsOn) {
    if (!ids.has(taskOf(name)))
      warn(`depends on ${oneLine(name, 100)}, which is not under this tag and is not enforced.`);
    else if (!ids.has(name)) warn(`depends on the subtask ${name}, so it waits for the whole of ${taskOf(name)}.`);
  }
  story.dependsOn = [...new Set(story.dependsOn.map(taskOf))].filter((id) => ids.has(id) && id !== story.id);
  const outside = ofSubtasks.filter((name) => ![story.id, ...story.dependsOn].includes(taskOf(name)));
  if (outside.length > 0) warn(`has subtasks that depend on ${listed([...new Set(outside)])}. That is not enforced.`);
}

/** Reads one tag of Task Master's `tasks.json`. A task runs whole, with its subtasks. */
export function readTaskMaster(source: string, tree: Node, wanted?: string, beside?: ReadBeside): Stories {
  const warnings: string[] = [];
  const tags = tagsOf(tree);
  const tag = chooseTag(tags, wanted, beside, warnings);
  const list = tags.get(tag) ?? tree;
  if (tasksUnder(tree) && tags.get(DEFAULT_TAG) !== tree)
    warnings.push('The list "tasks" at the top is under no tag, and is not read.');
  const lineOf = lineFinder(source);
  const tasks = (tasksUnder(list) ?? []).map((node) => readTask(source, node, lineOf(node.offset), warnings));
  const stories = tasks.map(({ story }) => story);
  const ids = new Set(stories.map(({ id }) => id));
  for (const task of tasks) resolveDependencies(task, ids, warnings);
  const unsure = tasks.flatMap(({ story, hasOpenSubtasks }) => (story.done && hasOpenSubtasks ? story.id : []));
  if (unsure.length > 0)
    warnings.push(`These are done although some of their subtasks are open, and count as done: ${listed(unsure, 30)}.`);
  const blocked = tasks.filter(({ story, status }) => status === 'blocked' && !hasOpenDependency(story, stories));
  for (const { story } of blocked) story.leftOut = 'it is blocked';
  // A cancelled task counts as finished for those that depend on it.
  leaveOutDependants(
    stories,
    [...blocked, ...tasks.filter(({ status }) => status === 'deferred')].map(({ story }) => story.id),
  );
  const about = new Fields(new Fields(list).take('metadata', 'meta') ?? list);
  return {
    format: 'task-master',
    name: list === tree ? undefined : `Task Master: ${tag}`,
    background: textOf(about.take('description')),
    gates: [],
    stories,
    warnings,
    notes: ['A task runs whole, with its subtasks. Its test strategy gives the criteria.'],
    tag,
    tags: [...tags].flatMap(([name, each]) => (tasksUnder(each)?.length ? name : [])),
  };
}
