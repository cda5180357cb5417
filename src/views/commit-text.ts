// A forge acts on some words in a commit's message: it closes issues, notifies people and leaves CI out.

/** Shows as nothing, and keeps a forge from reading the characters around it as one word. */
export const JOINER = '\u2060';

const ISSUE = /(?:[\w./-]*[#!]|GH-|https?:\/\/\S+?\/(?:issues|work_items|pulls?)\/)\d+\b/gi;
/** GitLab also takes "fixes issues #1, #2 and #3", and Gitea reopens an issue too. */
const CLOSING = new RegExp(
  String.raw`\b(?:clos|fix|resolv|implement|reopen)(?:e|es|ed|s|ing)?:?\s+(?:(?:issues? +)?${ISSUE.source}[, ]*(?:and +)?)+`,
  'gi',
);
/** A name with a slash is left out, since it is far more often a package's than a team's. */
const MENTION = /(?<![\w/])@\w[\w-]*(?![\w/-])/g;
const SKIP_CI = /\[(?:(?:skip|no)[ _-](?:ci|actions)|(?:ci|actions)[ _-]skip)\]/gi;

/** The issues that a commit with this message would close, as it names them. */
export const issuesClosedBy = (message: string): string[] =>
  (message.match(CLOSING) ?? []).flatMap((phrase) => phrase.match(ISSUE) ?? []);

/** True if `text` holds these very words, so that #7 is not found in #70. */
const holds = (text: string, words: string): boolean =>
  new RegExp(`(?<!\\w)${words.replace(/\W/g, '\\$&')}(?![\\w-])`, 'i').test(text);

/** Rewrites the words on which a forge would act. Those that are also in `userWords` stay as they are. */
export function withoutForgeActions(text: string, userWords: string): string {
  const unlessAsked = (rewrite: (words: string) => string) => (words: string) =>
    holds(userWords, words) ? words : rewrite(words);
  const closesNothing = unlessAsked((issue) => `(${issue})`);
  const mentionsNobody = unlessAsked((mention) => `@${JOINER}${mention.slice(1)}`);
  const skipsNothing = unlessAsked((words) => `(${words.slice(1, -1)})`);
  return text
    .replace(CLOSING, (phrase) => phrase.replace(ISSUE, closesNothing))
    .replace(MENTION, mentionsNobody)
    .replace(SKIP_CI, skipsNothing);
}
