import type { ReactNode } from 'react';
import { usePrefs } from '../data/prefs.ts';
import { toast } from '../data/toasts.ts';
import { Card, Empty, Field, Page } from '../ui/primitives.tsx';
import { Tabs, tabsAt } from '../ui/tabs.tsx';
import { type ConfigField, ConfigForm } from './config-form.tsx';
import { Notifications } from './notifications.tsx';
import { Providers } from './providers.tsx';
import { Models, Roles } from './roles.tsx';
import { Sandbox } from './sandbox.tsx';
import { Storage } from './storage.tsx';

const MINUTES = { kind: 'number', unit: 60_000 } as const;

const LIMITS: ConfigField[] = [
  { key: 'limits.parallelTasks', label: 'Tasks at once', kind: 'number' },
  { key: 'server.maxConcurrentAgents', label: 'Agents at once, over all runs', kind: 'number' },
  { key: 'limits.parallelChecks', label: 'Runs of the checks at once', kind: 'number' },
  { key: 'limits.attempts', label: 'Attempts before a task fails', kind: 'number' },
  { key: 'limits.restarts', label: 'Restarts in a row of one agent', kind: 'number' },
  { key: 'limits.silenceMs', label: 'Minutes of silence before a restart', ...MINUTES },
  { key: 'limits.commandMs', label: 'Minutes for each check', ...MINUTES },
  {
    key: 'review.reviewers',
    label: 'Reviewers',
    kind: 'commas',
    hint: 'Roles, with commas between. Empty turns reviews off.',
  },
];

const PERMISSIONS: ConfigField[] = [
  {
    key: 'permissions.allow',
    label: 'Also allow',
    kind: 'lines',
    hint: 'One rule a line, such as docker build or fetch:example.com.',
  },
  {
    key: 'permissions.deny',
    label: 'Always deny',
    kind: 'lines',
    hint: 'One rule a line, such as git push or edit:.env. These win over everything.',
  },
  {
    key: 'permissions.mode',
    label: 'Mode',
    kind: ['ask', 'workspace', 'all'],
    hint: 'ask: every edit and command. workspace: ordinary work in the worktree is allowed. all: for containers. This judges only what agents ask about; the sandbox confines the rest.',
  },
];

const BUDGET: ConfigField[] = [
  {
    key: 'budget.limit',
    label: 'Dollars for each run',
    kind: 'number',
    hint: 'Empty means no limit. Estimates count too.',
  },
  { key: 'budget.thresholds.warning', label: 'Warn at (%)', kind: 'number', unit: 0.01 },
  { key: 'budget.thresholds.critical', label: 'Warn again at (%)', kind: 'number', unit: 0.01 },
  { key: 'budget.thresholds.pause', label: 'Wait for you at (%)', kind: 'number', unit: 0.01 },
];

const OVERSIGHT: ConfigField = {
  key: 'oversight.level',
  label: 'Level',
  kind: ['detailed', 'standard', 'minimal'],
  hint: "How much you are told, how dense a run's pages are, and how soon an alert is raised. A project may have its own.",
};

function General() {
  const { theme, notify } = usePrefs();
  async function setNotify(wanted: boolean) {
    const granted = wanted && 'Notification' in window && (await Notification.requestPermission()) === 'granted';
    if (wanted && !granted) toast('The browser does not allow notifications for this page.', 'warn');
    usePrefs.setState({ notify: granted });
  }
  return (
    <>
      <Card title="This browser">
        <div className="grid gap-4 p-4 sm:grid-cols-2">
          <Field label="Theme">
            <select
              className="input"
              value={theme}
              onChange={({ target }) => usePrefs.setState({ theme: target.value as typeof theme })}
            >
              {['system', 'light', 'dark'].map((name) => (
                <option key={name}>{name}</option>
              ))}
            </select>
          </Field>
          <label className="flex items-center gap-2 self-end py-1.5">
            <input type="checkbox" checked={notify} onChange={({ target }) => setNotify(target.checked)} /> Notify me
            while this page is out of view
          </label>
        </div>
      </Card>
      <ConfigForm title="Oversight" keys={[OVERSIGHT]} />
    </>
  );
}

const SECTIONS: Record<string, ReactNode> = {
  General: <General />,
  Providers: <Providers />,
  Models: <Models />,
  Limits: <ConfigForm key="limits" title="Limits" keys={LIMITS} />,
  Permissions: <ConfigForm key="permissions" title="Permissions" keys={PERMISSIONS} />,
  Sandbox: <Sandbox />,
  Budget: <ConfigForm key="budget" title="Budget" keys={BUDGET} />,
  Roles: <Roles />,
  Notifications: <Notifications />,
  Storage: <Storage />,
};

export default function Settings({ params: { section = 'general' } }: { params: { section?: string } }) {
  return (
    <Page title="Settings">
      <Tabs label="Sections" tabs={tabsAt('/settings', Object.keys(SECTIONS))} current={section} />
      {Object.entries(SECTIONS).find(([name]) => name.toLowerCase() === section)?.[1] ?? (
        <Empty>There is no such section.</Empty>
      )}
    </Page>
  );
}
