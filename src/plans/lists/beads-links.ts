import { oneLine } from '../../core/base/text.ts';
import { isToRun, type ReadStory } from '../story.ts';

export interface Issue {
  story: ReadStory;
  status: string;
  type: string;
  links: { to: string; type: string }[];
}

type Issues = Map<string, Issue>;

/** The links that Beads counts as blocking. */
const BLOCKING = ['blocks', 'conditional-blocks', 'waits-for'];
/** Beads' other links. A project may add its own, which do not block either. */
const NOT_BLOCKING =
  /^(?:parent-child|related|tracks|duplicates|supersedes|attests|validates|until|(?:relates|replies|assigned)-to|(?:discovered|delegated)-from|(?:authored|approved|caused)-by)$/;

/** The ids that can be reached from one by following `next`, without that one unless they lead back to it. */
function reachable(id: string, next: (id: string) => string[]): Set<string> {
  const found = new Set(next(id));
  for (const each of found) for (const other of next(each)) found.add(other);
  return found;
}

function addBlockingLinks({ story, links }: Issue, issues: Issues, warnings: string[]): void {
  const warn = (text: string) => isToRun(story) && warnings.push(`Line ${story.line}: ${story.id} ${text}`);
  for (const { to, type } of links.filter((link) => !BLOCKING.includes(link.type) && !NOT_BLOCKING.test(link.type)))
    warn(`has a link to ${oneLine(to, 100)} of the unknown type "${oneLine(type, 40)}", which is no dependency.`);
  for (const { to, type } of links.filter((link) => BLOCKING.includes(link.type))) {
    if (!issues.has(to)) warn(`is blocked by ${oneLine(to, 100)}, which is not in the file. That is not enforced.`);
    else if (to !== story.id && !story.dependsOn.includes(to)) story.dependsOn.push(to);
    if (type === 'conditional-blocks' && !story.done)
      story.leftOut ??= `it is meant to run only if ${oneLine(to, 100)} fails`;
  }
}

/** Adds the dependencies that follow from a parent's, except those that would make a cycle. */
function addImplied(story: ReadStory, implied: string[], issues: Issues, warnings: string[]): void {
  for (const id of new Set(implied)) {
    if (id === story.id || story.dependsOn.includes(id)) continue;
    if (!reachable(id, (each) => issues.get(each)?.story.dependsOn ?? []).has(story.id)) story.dependsOn.push(id);
    else
      warnings.push(
        `Line ${story.line}: ${story.id} would wait for ${id} through a parent, but ${id} waits for it. That is not enforced.`,
      );
  }
}

/**
 * Gives the stories their dependencies. An epic with children only groups them, and is not run. As in Beads, what
 * blocks a parent blocks its children, and what waits for an epic waits for the work in it. `outside` are the kinds of
 * link that were passed over.
 */
export function linkIssues(issues: Issues, warnings: string[]) {
  const parentOf = (id: string) =>
    issues.get(issues.get(id)?.links.find(({ type }) => type === 'parent-child')?.to ?? '');
  const children = new Map<string, string[]>();
  for (const [id, issue] of issues) {
    addBlockingLinks(issue, issues, warnings);
    const parent = parentOf(id)?.story.id;
    if (parent) children.set(parent, [...(children.get(parent) ?? []), id]);
  }
  const open = [...issues.values()].filter(({ story }) => !story.done);
  const groups = open.filter(({ type, story }) => type === 'epic' && children.has(story.id));
  for (const { story } of groups) story.leftOut ??= 'it is an epic, whose work is in its children';

  const isOpen = (id: string) => issues.get(id)?.story.done === false;
  const dependenciesOf = (id: string) => (isOpen(id) && issues.get(id)?.story.dependsOn) || [];
  const descendantsOf = (id: string) => reachable(id, (each) => children.get(each) ?? []);
  for (const { story, links } of open.filter((issue) => isToRun(issue.story))) {
    const ancestors = [...reachable(story.id, (id) => [parentOf(id)?.story.id ?? []].flat())];
    const inherited = ancestors.flatMap((id) => dependenciesOf(id).filter((other) => !descendantsOf(id).has(other)));
    const isWhole = (id: string) =>
      !ancestors.includes(id) &&
      (groups.some((group) => group.story.id === id) ||
        links.some(({ to, type }) => to === id && type === 'waits-for'));
    const within = [...story.dependsOn, ...inherited].filter(isWhole).flatMap((id) => [...descendantsOf(id)]);
    addImplied(story, [...inherited, ...within].filter(isOpen), issues, warnings);
  }
  const outside = new Set(
    open.flatMap(({ links }) => links.flatMap(({ type }) => (BLOCKING.includes(type) ? [] : oneLine(type, 40)))),
  );
  return { parentOf, outside: [...outside] };
}
