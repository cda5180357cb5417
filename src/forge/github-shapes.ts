import { z } from 'zod';
import { ForgeError, type Pull, type Repository } from './forge.ts';
import { link, text } from './http.ts';

// What Gitea's API has in common with GitHub's, on which it was modelled.

export const repoPath = (path: string): string => `/repos/${path.split('/').map(encodeURIComponent).join('/')}`;

/** A login. An account that was deleted has none. */
export const author = z
  .object({ login: z.string() })
  .nullish()
  .transform((user) => user?.login ?? 'ghost');

const named = z.object({ full_name: z.string() });

export const repositorySchema = named.extend({ default_branch: z.string(), parent: named.nullish() });

export const toRepository = ({ full_name, default_branch, parent }: z.infer<typeof repositorySchema>): Repository => ({
  path: full_name,
  defaultBranch: default_branch,
  parent: parent?.full_name,
});

export const pullSchema = z.object({
  number: z.int(),
  html_url: link,
  state: z.enum(['open', 'closed']),
  merged_at: z.string().nullish(),
  draft: z.boolean().default(false),
  title: text,
  body: text,
  base: z.object({ ref: z.string() }),
  head: z.object({ ref: z.string(), sha: text, repo: named.nullish() }),
});

export const toPull = ({ number, draft, title, body, ...pull }: z.infer<typeof pullSchema>): Pull => ({
  ...{ number, draft, title, body },
  url: pull.html_url,
  state: pull.merged_at ? 'merged' : pull.state,
  base: pull.base.ref,
  head: pull.head.sha,
});

export const issueSchema = z.object({
  html_url: link,
  title: text,
  body: text,
  user: author,
  pull_request: z.unknown().optional(),
});

/** Issues and pull requests share their numbers. */
export function toIssue({ html_url, title, body, user, pull_request }: z.infer<typeof issueSchema>) {
  if (pull_request) throw new ForgeError('refused', `${html_url} is a pull request, not an issue.`);
  return { url: html_url, title, body, author: user };
}
