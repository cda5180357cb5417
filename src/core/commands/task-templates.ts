export interface Step {
  ref: string;
  role: string;
  title: string;
  after: string[];
}

export interface Template {
  id: string;
  /** Matches the words in a job's description that suggest this template. */
  keywords: RegExp;
  steps: Step[];
}

type Draft = [ref: string, title: string, role?: string];

/** Turns stages into steps, each of which depends on all steps of the stage before. */
const staged = (...stages: Draft[][]): Step[] =>
  stages.flatMap((stage, i) =>
    stage.map(([ref, title, role = 'developer']) => ({
      ref,
      title,
      role,
      after: stages[i - 1]?.map(([id]) => id) ?? [],
    })),
  );

const TEST: Draft = ['test', 'Test the change, edge cases too'];
const REVIEW: Draft = ['review', 'Read the whole change, and report what is wrong with it', 'code-reviewer'];
const track = (letter: string): Draft => [`track-${letter}`, `Build part ${letter.toUpperCase()} of the design`];

export const FEATURE: Template = {
  id: 'feature',
  keywords: /\b(add|implement|build|create|feature|support)/gi,
  steps: staged(
    [['implement', 'Implement the feature']],
    [TEST],
    [REVIEW],
    [['merge', 'Mend what the review found, so that it is fit to merge']],
  ),
};

export const TEMPLATES: readonly Template[] = [
  {
    id: 'bugfix',
    keywords: /\b(bug|fix|crash|error|broken|regress|fail|wrong)/gi,
    steps: staged(
      [['investigate', 'Reproduce the fault and find its cause']],
      [['fix', 'Fix the cause']],
      [TEST],
      [REVIEW],
    ),
  },
  {
    id: 'refactor',
    keywords: /\b(refactor|restructur|renam|extract|simplif|clean|migrat|reorgani)/gi,
    steps: staged(
      [['plan', 'Plan the new structure', 'architect']],
      [['implement', 'Restructure, keeping the behaviour']],
      [TEST],
      [REVIEW],
    ),
  },
  {
    id: 'docs',
    keywords: /\b(docs?\b|document|readme|guide|tutorial|manual)/gi,
    steps: staged([['write', 'Write the documentation', 'tech-writer']], [REVIEW]),
  },
  {
    id: 'parallel-feature',
    keywords: /\b(parallel|front-?end|back-?end|full-?stack|across|several)/gi,
    steps: staged(
      [['design', 'Settle the interfaces, and split the work into parts A, B and C', 'architect']],
      ['a', 'b', 'c'].map(track),
      [['integrate', 'Join the parts']],
      [TEST],
      [REVIEW],
    ),
  },
  FEATURE,
];

/** The template whose keywords occur most often in the job. On a tie, the one listed first is chosen. */
export function nearestTemplate(job: string): Template {
  const score = ({ keywords }: Template) => job.match(keywords)?.length ?? 0;
  const best = Math.max(...TEMPLATES.map(score));
  return TEMPLATES.find((template) => best > 0 && score(template) === best) ?? FEATURE;
}
