import { type Node, type ParseError, parseTree } from 'jsonc-parser';
import { clip, lines, listed, oneLine, paragraphs, plural } from '../../core/base/text.ts';
import { fieldsIn } from '../fields.ts';
import { checkDepth } from '../json.ts';
import { acceptanceOf, Fields, itemsOf, setField, textOf } from '../json-fields.ts';
import { linesOf, rowsOf } from '../rows.ts';
import { type Edit, isToRun, MAX_STORIES, planError, priorityOf, type ReadStory, type Stories } from '../story.ts';
import { type Issue, linkIssues } from './beads-links.ts';
import { hasOpenDependency, leaveOutDependants } from './left-out.ts';

const MAX_LINES = 10_000;
const MAX_PARENT_CHARS = 4000;
/** The types that Beads never offers as work. */
const NO_WORK = ['gate', 'molecule', 'message', 'merge-request', 'agent', 'role', 'rig', 'event', 'milestone'];
const OPEN_STATUSES = ['open', 'in_progress', 'hooked', 'blocked'];

/** The first line is a whole JSON object with Beads' `issue_type`, or is a record and has more of them after it. */
export function isBeads(text: string): boolean {
  const [first = '', second = ''] = text.trimStart().split(/[\r\n]\s*/, 2);
  if (!first.startsWith('{') || !first.trimEnd().endsWith('}')) return false;
  checkDepth(first);
  const keys = parseTree(first)?.children?.map(({ children }) => children?.[0]?.value) ?? [];
  return keys.includes('issue_type') || (second.startsWith('{') && (keys.includes('title') || keys.includes('_type')));
}

function parseLine(text: string, line: number): Node {
  checkDepth(text);
  const errors: ParseError[] = [];
  const node = parseTree(text, errors, { disallowComments: true });
  if (node?.type === 'object' && errors.length === 0) return node;
  const why = /^(?:<{7}|={7}|>{7})/.test(text)
    ? 'it is the marker of a merge conflict'
    : 'it is not one whole JSON object';
  throw planError([`Line ${line}: ${why}. A Beads file has one issue on each line.`]);
}

/** Why an open issue is no work to do now, if that is so. */
function whyLeftOut(fields: Fields, status: string, type: string): string | undefined {
  if (status === 'deferred' || status === 'pinned') return `it is ${status}`;
  if (NO_WORK.includes(type)) return `its type is ${type}`;
  const flag = ['pinned', 'ephemeral', 'istemplate'].find((name) => fields.take(name)?.value === true);
  return flag && `it is ${flag === 'istemplate' ? 'a template' : flag}`;
}

function describe(fields: Fields, title: string): string {
  const labelled = (label: string, node?: Node) => textOf(node) && `${label}:\n${textOf(node)}`;
  const comments = itemsOf(fields.take('comments')).map((comment) => textOf(new Fields(comment).take('text')));
  return paragraphs(
    textOf(fields.take('description')) || title,
    labelled('Design', fields.take('design')),
    labelled('Notes', fields.take('notes')),
    comments.length > 0 && lines('Comments:', ...comments),
  );
}

/** The criteria have a field of their own, or else a section of the description. That is read only in an open issue. */
function criteriaOf(node: Node, done: boolean): string[] {
  const fields = new Fields(node);
  const stated = acceptanceOf(fields.take('acceptancecriteria')).map((text) => text.replace(/^\[[ x]\] */i, ''));
  const description = textOf(fields.take('description'));
  if (stated.length > 0 || done || !/acceptance criteria/i.test(description)) return stated;
  return fieldsIn(rowsOf(description), 'criteria').flatMap(({ values }) => values);
}

/**
 * The edits that close an issue. One that has times gets two more: Beads refuses a closed issue with no `closed_at`,
 * and does not import a line whose `updated_at` is no later than that in its database.
 */
function closingEdits(text: string, node: Node, now: number): Edit[] {
  const status = setField(text, node, 'status', 'closed');
  const updated = Date.parse(textOf(new Fields(node).take('updatedat', 'createdat')));
  const closed = new Date(Math.max(now, updated + 1000));
  if (Number.isNaN(closed.getTime())) return [status];
  const time = closed.toISOString().replace(/\.\d+Z$/, 'Z');
  return [status, setField(text, node, 'updated_at', time), setField(text, node, 'closed_at', time)];
}

/** Reads the line that starts at the offset `at`. A deleted issue, and a record that is no issue, give nothing. */
function readIssue(text: string, at: number, line: number, now: number, warnings: string[]): Issue | undefined {
  const node = parseLine(text, line);
  const fields = new Fields(node);
  const status = textOf(fields.take('status')).toLowerCase() || 'open';
  if (status === 'tombstone' || (textOf(fields.take('type')) === 'memory' && !new Fields(node).take('title')))
    return undefined;
  const [id, title] = [textOf(fields.take('id')), textOf(fields.take('title'))];
  if (!id || !title) throw planError([`Line ${line}: a Beads issue needs an id and a title.`]);
  const type = textOf(fields.take('issuetype')).toLowerCase();
  const done = status === 'closed';
  const leftOut = done ? undefined : whyLeftOut(fields, status, type);
  const warn = (words: string) => warnings.push(`Line ${line}: ${id} ${words}`);
  if (!done && !leftOut && !OPEN_STATUSES.includes(status))
    warn(`has the status "${oneLine(status, 40)}", which counts as open.`);
  const until = textOf(fields.take('deferuntil'));
  if (!done && !leftOut && until)
    warn(`is put off until ${oneLine(until, 40)}. That date is not looked at, so it counts as open.`);
  const links = itemsOf(fields.take('dependencies')).map((link) => {
    const parts = new Fields(link);
    return {
      to: textOf(link.children ? parts.take('dependsonid', 'id') : link),
      type: textOf(parts.take('type', 'dependencytype')).toLowerCase() || 'blocks',
    };
  });
  const story: ReadStory = {
    id,
    line,
    title: oneLine(title, 200),
    description: describe(fields, title),
    acceptance: criteriaOf(node, done),
    dependsOn: [],
    files: [],
    priority: priorityOf(textOf(fields.take('priority'))),
    done,
    leftOut,
    marks: done ? [] : closingEdits(text, node, now).map((edit) => ({ ...edit, at: at + edit.at })),
  };
  return { story, status, type, links };
}

/** The issues by id. A merge can leave two lines for one issue; the later one then counts. */
function issuesIn(source: string, now: number, warnings: string[]): Map<string, Issue> {
  const issues = new Map<string, Issue>();
  for (const [i, { source: text, at }] of linesOf(source, MAX_LINES).entries()) {
    const issue = text.trim() ? readIssue(text, at, i + 1, now, warnings) : undefined;
    if (!issue) continue;
    const { id, line } = issue.story;
    const earlier = issues.get(id)?.story;
    if (earlier) warnings.push(`Line ${line}: ${id} is also on line ${earlier.line}. The later line counts.`);
    issues.set(id, issue);
  }
  return issues;
}

/** A tracker keeps all that was ever closed. Where that is too much for a run, only what open issues depend on stays. */
function withoutOldIssues(stories: ReadStory[], notes: string[]): ReadStory[] {
  if (stories.length <= MAX_STORIES) return stories;
  const needed = new Set(stories.flatMap(({ id, done, dependsOn }) => (done ? [] : [id, ...dependsOn])));
  notes.push(`${plural(stories.length - needed.size, 'closed issue')} that no open one depends on are not listed.`);
  return stories.flatMap((story) =>
    needed.has(story.id) ? { ...story, dependsOn: story.done ? [] : story.dependsOn } : [],
  );
}

/** Reads Beads' `issues.jsonl`. `now` is the time that its marks would record. */
export function readBeads(source: string, now = 0): Stories {
  const warnings: string[] = [];
  const issues = issuesIn(source, now, warnings);
  if (issues.size === 0) throw planError(['It has no Beads issues.']);
  const stories = Array.from(issues.values(), ({ story }) => story);
  const setAside = stories.filter(({ leftOut }) => leftOut).map(({ id }) => id);
  const { parentOf, outside } = linkIssues(issues, warnings);
  for (const { story, status } of issues.values()) {
    const parent = parentOf(story.id)?.story;
    if (!isToRun(story)) continue;
    if (parent)
      story.description = paragraphs(
        story.description,
        `It is a part of ${parent.id}: ${parent.title}`,
        clip(parent.description, MAX_PARENT_CHARS),
      );
    if (status === 'blocked' && !hasOpenDependency(story, stories)) story.leftOut = 'it is blocked';
    else if (parent && issues.get(parent.id)?.status === 'deferred')
      story.leftOut = `it is a part of ${parent.id}, which is deferred`;
    if (story.leftOut) setAside.push(story.id);
  }
  leaveOutDependants(stories, setAside);
  const notes =
    outside.length > 0 ? [`These kinds of link do not block, so they are no dependencies: ${listed(outside)}.`] : [];
  return { format: 'beads', background: '', gates: [], stories: withoutOldIssues(stories, notes), warnings, notes };
}
