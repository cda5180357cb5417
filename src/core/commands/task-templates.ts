export interface Step {
  ref: string;
  role: string;
  title: string;
  after: string[];
}

export interface Template {
  id: string;
  /** Words of a job that point to it. */
  cues: RegExp;
  steps: Step[];
}

type Draft = [ref: string, title: string, role?: string];

/** Each stage waits for all of the one before. */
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
  cues: /\b(add|implement|build|create|feature|support)/gi,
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
    cues: /\b(bug|fix|crash|error|broken|regress|fail|wrong)/gi,
    steps: staged(
      [['investigate', 'Reproduce the fault and find its cause']],
      [['fix', 'Fix the cause']],
      [TEST],
      [REVIEW],
    ),
  },
  {
    id: 'refactor',
    cues: /\b(refactor|restructur|renam|extract|simplif|clean|migrat|reorgani)/gi,
    steps: staged(
      [['plan', 'Plan the new structure', 'architect']],
      [['implement', 'Restructure, keeping the behaviour']],
      [TEST],
      [REVIEW],
    ),
  },
  {
    id: 'docs',
    cues: /\b(docs?\b|document|readme|guide|tutorial|manual)/gi,
    steps: staged([['write', 'Write the documentation', 'tech-writer']], [REVIEW]),
  },
  {
    id: 'parallel-feature',
    cues: /\b(parallel|front-?end|back-?end|full-?stack|across|several)/gi,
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

/** The template with the most cues in the job. Of equals, the more particular. */
export function nearestTemplate(job: string): Template {
  const score = ({ cues }: Template) => job.match(cues)?.length ?? 0;
  const best = Math.max(...TEMPLATES.map(score));
  return TEMPLATES.find((template) => best > 0 && score(template) === best) ?? FEATURE;
}
