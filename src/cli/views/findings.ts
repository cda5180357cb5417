import type { Finding } from '../../checks/finding.ts';

const LABELS = { setup: 'Set-up: ', check: 'Check:  ', skipped: 'Skipped:' };

export const describeFinding = ({ kind, command, reason }: Finding): string =>
  `${LABELS[kind]} ${command}  (${reason})`;
