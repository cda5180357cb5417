import { InputError } from '../core/base/errors.ts';
import type { ReviewComment } from '../core/rules/pull-request.ts';

export type ForgeType = 'github' | 'gitlab' | 'gitea';

export interface Repository {
  /** As the forge spells it now, such as `owner/name`. */
  path: string;
  defaultBranch: string;
  /** The path of the repository that this one is a fork of. */
  parent?: string;
}

export interface Pull {
  number: number;
  url: string;
  state: 'open' | 'closed' | 'merged';
  draft: boolean;
  title: string;
  body: string;
  base: string;
  /** The commit that the forge has for its branch. It may lag behind a push. */
  head: string;
}

/** A branch, and the path of the repository that it is in. */
export interface Head {
  repository: string;
  branch: string;
}

export interface Comment extends Omit<ReviewComment, 'mayWrite'> {
  /** The author's id, where the forge looks people up by that. */
  authorId?: number;
  /** The forge has said, with the comment, that its author has write access. */
  vouched?: boolean;
  /** Never set on GitHub, whose REST API does not tell. */
  resolved?: boolean;
}

export interface Job {
  name: string;
  status: 'pending' | 'green' | 'red';
  /** The end of its log, or else what the forge says of it. */
  log(): Promise<string>;
}

/** What Flightdeck asks of a forge. It has no way to merge. A repository is named by its path. */
export interface Forge {
  /** The login that the token belongs to. */
  user(): Promise<string>;
  repository(path: string): Promise<Repository>;
  /** Undefined if there is no such branch. */
  branchTip(path: string, branch: string): Promise<string | undefined>;
  /** Whether the comment's author is known to have write access. */
  mayWrite(path: string, comment: Comment): Promise<boolean>;
  issue(path: string, number: number): Promise<{ url: string; title: string; author: string; body: string }>;
  issueComments(path: string, number: number): Promise<Comment[]>;

  /** The open pull request of that branch. */
  findPull(path: string, head: Head): Promise<Pull | undefined>;
  pull(path: string, number: number): Promise<Pull>;
  openPull(path: string, head: Head, fields: Pick<Pull, 'base' | 'title' | 'body' | 'draft'>): Promise<Pull>;
  updatePull(path: string, pull: Pull, fields: Pick<Pull, 'base' | 'body' | 'draft'>): Promise<Pull>;
  /** The latest result of each CI job on that commit of the pull request. */
  jobs(path: string, pull: Pull, commit: string): Promise<Job[]>;
  /** What people have written on it, oldest first within a thread. Approvals and unsent reviews are left out. */
  comments(path: string, pull: Pull): Promise<Comment[]>;
  comment(path: string, pull: Pull, text: string, thread?: string): Promise<void>;
}

/** The forge, or git on the way to it, did not do what was asked. The message gives the cause and the cure. */
export class ForgeError extends InputError {
  /** `unreachable` and `limit` pass by themselves. */
  readonly kind: 'unreachable' | 'limit' | 'token' | 'forbidden' | 'missing' | 'refused';
  /** When a rate limit ends. */
  readonly until?: number;

  constructor(kind: ForgeError['kind'], message: string, until?: number) {
    super(message);
    this.kind = kind;
    this.until = until;
  }
}

/** For `catch`: gives undefined for errors of these kinds, and throws any other again. */
export const unless =
  (...kinds: ForgeError['kind'][]) =>
  (error: unknown): undefined => {
    if (error instanceof ForgeError && kinds.includes(error.kind)) return undefined;
    throw error;
  };

/** Makes a path of the API, with each value as one segment. */
export const segments = (parts: TemplateStringsArray, ...values: (string | number)[]): string =>
  String.raw(parts, ...values.map(encodeURIComponent));

/** For forges on which a prefix of the title makes a draft. The title is kept unless it has to change. */
export function titleAs(draft: boolean, prefix: string, { title, draft: wasDraft }: Pick<Pull, 'title' | 'draft'>) {
  if (draft === wasDraft) return title;
  return draft ? `${prefix} ${title}` : title.replace(/^(?:\s*(?:(?:draft|wip):|[[(](?:draft|wip)[\])]))+\s*/i, '');
}
