import type { Detected } from '../core/base/outcomes.ts';
import type { Project } from '../core/base/project.ts';
import { cargo } from './ecosystems/cargo.ts';
import { go } from './ecosystems/go.ts';
import { java } from './ecosystems/java.ts';
import { node } from './ecosystems/node.ts';
import { python } from './ecosystems/python.ts';
import { taskRunner } from './ecosystems/task-runners.ts';
import type { Finding } from './finding.ts';
import { folderAt } from './folder.ts';

export interface Detection extends Detected {
  findings: Finding[];
}

const commandsOf = (findings: Finding[], kind: Finding['kind']) =>
  findings.filter((finding) => finding.kind === kind).map(({ command }) => command);

/** The checks and set-up that a commit's files suggest, and why. */
export async function detectCommands(project: Project, commit: string): Promise<Detection> {
  const folder = await folderAt(project, commit);
  const findings = (await Promise.all([node, python, cargo, go, java].map((detect) => detect(folder)))).flat();
  // A Makefile or justfile beside a manifest mostly calls the same tests again.
  if (commandsOf(findings, 'check').length === 0) findings.push(...(await taskRunner(folder)));
  return {
    checks: commandsOf(findings, 'check'),
    setup: commandsOf(findings, 'setup').join(' && ') || undefined,
    findings,
  };
}
