import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { forgeSchema } from '../config/forge.ts';
import { parseAddress, parseIssueName } from './address.ts';
import { knownSite, pathOn } from './sites.ts';
import { findToken } from './tokens.ts';

const config = forgeSchema.parse({
  hosts: {
    'Git.corp.test': { type: 'gitlab' },
    work: { type: 'github', api: 'https://api.github.com/' },
    'tools.test:3000': { type: 'forgejo', api: 'http://tools.test:3000/forge/api/v1' },
  },
});

test.for([
  ['git@github.com:ann/app.git', 'https://api.github.com', 'ann/app'],
  ['https://ann:secret@GitHub.com/ann/app/', 'https://api.github.com', 'ann/app'],
  ['ssh://git@ssh.github.com:443/ann/app.git', 'https://api.github.com', 'ann/app'],
  ['work:ann/app', 'https://api.github.com', 'ann/app'],
  ['https://gitlab.com/group/sub/app.git', 'https://gitlab.com/api/v4', 'group/sub/app'],
  ['ssh://git@git.corp.test:2222/group/app.git', 'https://git.corp.test/api/v4', 'group/app'],
  ['http://git.corp.test/group/app.git', 'https://git.corp.test/api/v4', 'group/app'],
  ['http://tools.test:3000/forge/ann/app.git', 'http://tools.test:3000/forge/api/v1', 'ann/app'],
  ['git@tools.test:forge/app.git', 'http://tools.test:3000/forge/api/v1', 'forge/app'],
  ['git@ghe.corp.test:ann/app.git', 'https://ghe.corp.test/api/v3', 'ann/app'],
])('the remote %s', ([url, api, path]) => {
  const address = parseAddress(url);
  const site = knownSite(address, config, { GH_HOST: 'ghe.corp.test' });
  expect([site.api, pathOn(site, address)]).toEqual([api, path]);
});

test.for(['/srv/app.git', '../app', 'C:\\code\\app', 'C:/code/app', 'file:///srv/app.git'])(
  '%s names no host',
  (url) => {
    expect(parseAddress(url)).toBeUndefined();
  },
);

test.for(['https://github.com.evil.test/a/b', 'https://github.com@evil.test/a/b', 'https://github.com:8443/a/b'])(
  '%s is not GitHub',
  (url) => expect(knownSite(parseAddress(url), config, {})).toBeUndefined(),
);

test.for([
  ['#12', 12, undefined],
  ['https://github.com/ann/app/issues/3#issuecomment-9', 3, 'ann/app'],
  ['https://gitlab.com/group/sub/app/-/issues/4/', 4, 'group/sub/app'],
  ['https://gitlab.com/group/app/-/work_items/5?x=1', 5, 'group/app'],
  ['https://github.com/ann/app/pull/3', undefined, undefined],
  ['0', undefined, undefined],
])('the issue %s', ([name, number, path]) => {
  const issue = parseIssueName(name);
  expect([issue?.number, issue?.address?.path]).toEqual([number, path]);
});

const TOKENS = { PATH: '/nowhere', GITHUB_TOKEN: 'a', GH_ENTERPRISE_TOKEN: 'b', GITLAB_TOKEN: 'c', GITEA_TOKEN: 'd' };

test.for([
  ['github', 'https://api.github.com', { GH_HOST: 'ghe.corp.test' }, 'GITHUB_TOKEN'],
  ['github', 'https://ghe.corp.test/api/v3', { GH_HOST: 'ghe.corp.test' }, 'GH_ENTERPRISE_TOKEN'],
  ['github', 'https://other.test/api/v3', {}, undefined],
  ['github', 'https://api.other.ghe.com', {}, undefined],
  ['gitlab', 'https://gitlab.com/api/v4', {}, 'GITLAB_TOKEN'],
  ['gitlab', 'https://gitlab.com/api/v4', { GITLAB_HOST: 'git.corp.test' }, undefined],
  ['gitlab', 'https://git.corp.test/api/v4', {}, undefined],
  ['gitlab', 'https://git.corp.test/api/v4', { GITLAB_HOST: 'https://git.corp.test' }, 'GITLAB_TOKEN'],
  ['gitea', 'http://tools.test:3000/forge/api/v1', {}, 'GITEA_TOKEN'],
  ['gitea', 'https://codeberg.org/api/v1', {}, undefined],
  ['gitea', 'http://127.0.0.1:3000/api/v1', {}, undefined],
])('%s at %s with %j gets the token in %s', async ([type, api, env, source]) => {
  expect((await findToken({ type, api }, config, { ...TOKENS, ...env }))?.source).toBe(source);
});

test("glab's token for no host in particular goes only to gitlab.com", async ({ onTestFinished }) => {
  const dir = mkdtempSync(join(tmpdir(), 'flightdeck-test-'));
  onTestFinished(() => rmSync(dir, { recursive: true }));
  const script =
    '#!/bin/sh\n[ -n "$GITLAB_ACCESS_TOKEN" ] && echo variable || { [ "$5" = git.corp.test ] && echo own || echo general; }\n';
  writeFileSync(join(dir, 'glab'), script, { mode: 0o755 });
  const tokenFor = async (host, env = {}) =>
    (await findToken({ type: 'gitlab', api: `https://${host}/api/v4` }, config, { PATH: dir, ...env }))?.value;
  expect(await tokenFor('git.corp.test', { GITLAB_ACCESS_TOKEN: 'x' })).toBe('own');
  expect([await tokenFor('gitlab.com'), await tokenFor('other.test')]).toEqual(['general', undefined]);
});
