/** The formats that stories are read from, each with its name for people. */
export const FORMATS = {
  prd: 'PRD in Markdown',
  'lettered-prd': 'PRD with lettered items',
  json: 'PRD in JSON',
  checklist: 'Checklist',
  'spec-kit': 'Spec Kit task list',
  kiro: 'Kiro task list',
  'task-headings': 'Plan with "Task N" headings',
  'task-master': 'Task Master task list',
  beads: 'Beads issues',
} as const;

export type Format = keyof typeof FORMATS;

export const FORMAT_IDS = Object.keys(FORMATS) as Format[];
