import { execFileSync } from 'node:child_process';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { nkeys } from '@nats-io/transport-node';
import { expect } from 'vitest';
import { Worker } from '../../src/cluster/worker.ts';
import { test } from '../helpers/cluster.ts';
import { planning, put } from '../helpers/crew.ts';

async function refusal(child) {
  const { code, stderr } = await child.ended;
  expect(code, stderr).toBe(2);
  return stderr;
}

test('a run goes over TLS with a password, and each missing piece is named', async ({ world, crew, cluster }) => {
  const [cert, key] = ['cert.pem', 'key.pem'].map((name) => join(world.dir, name));
  const subject = ['-subj', '/CN=localhost', '-addext', 'subjectAltName=DNS:localhost,IP:127.0.0.1'];
  const request = ['req', '-x509', '-newkey', 'rsa:2048', '-nodes', '-out', cert, '-keyout', key, ...subject];
  execFileSync('openssl', request, { stdio: 'ignore' });
  const url = (password) => `tls://crew:${password}@127.0.0.1:${cluster.port}`;
  expect(await refusal(cluster.spawnWorker('a', { url: url('unsent') }))).toMatch(/tls/i);

  await cluster.kill();
  await cluster.start(`authorization { user: crew, password: "p@ss word" }
    tls { cert_file: "${cert}", key_file: "${key}", ca_file: "${cert}", verify: true, timeout: 30 }`);
  const tls = { ca: cert, cert, key };
  world.init();
  cluster.configure({ cluster: { url: url('mistaken'), tls } });
  for (const child of [world.launch(), cluster.spawnWorker('a', { url: url('mistaken'), cluster: { tls } })]) {
    expect(await refusal(child)).toMatch(/^NATS at 127\.0\.0\.1:\d+ refused the credentials\.[^@]*$/);
  }
  expect(await refusal(cluster.spawnWorker('a', { url: url('p%40ss%20word') }))).toMatch(/self.signed certificate/);

  cluster.configure({ cluster: { url: url('p%40ss%20word'), tls } });
  await cluster.worker('a', { url: url('p%40ss%20word'), cluster: { tls } });
  crew.play = planning(['t1']);
  expect((await world.run()).report.agents.map(({ worker }) => worker)).toEqual(['a', 'a']);
});

test('a token signs a worker in', async ({ cluster }) => {
  await cluster.kill();
  await cluster.start('authorization { token: sesame }');
  expect(await refusal(cluster.spawnWorker('a'))).toContain('refused the credentials');
  await cluster.worker('a', { url: cluster.url.replace('//', '//sesame@') });
});

test('a credentials file signs a worker in', async ({ world, cluster }) => {
  const [operator, system, account] = [nkeys.createOperator(), nkeys.createAccount(), nkeys.createAccount()];
  const encode = (value) => Buffer.from(JSON.stringify(value)).toString('base64url');
  function jwt(issuer, subject, nats) {
    const claims = { iss: issuer.getPublicKey(), sub: subject.getPublicKey(), nats: { version: 2, ...nats } };
    const signed = `${encode({ typ: 'JWT', alg: 'ed25519-nkey' })}.${encode(claims)}`;
    return `${signed}.${Buffer.from(issuer.sign(Buffer.from(signed))).toString('base64url')}`;
  }
  const unlimited = { subs: -1, data: -1, payload: -1 };
  const limits = { ...unlimited, conn: -1, disk_storage: -1, streams: -1, consumer: -1 };
  function credentialsFrom(issuer) {
    const user = nkeys.createUser();
    const part = (name, text) => `-----BEGIN ${name}-----\n${text}\n------END ${name}------\n\n`;
    const token = part('NATS USER JWT', jwt(issuer, user, { type: 'user', ...unlimited }));
    return { credentials: put(world.dir, 'user.creds', token + part('USER NKEY SEED', Buffer.from(user.getSeed()))) };
  }
  await cluster.kill();
  await cluster.start(`operator: "${jwt(operator, operator, { type: 'operator' })}"
    system_account: ${system.getPublicKey()}
    resolver: MEMORY
    resolver_preload: {
      ${system.getPublicKey()}: "${jwt(operator, system, { type: 'account' })}"
      ${account.getPublicKey()}: "${jwt(operator, account, { type: 'account', limits })}"
    }`);
  const stranger = cluster.spawnWorker('a', { cluster: credentialsFrom(nkeys.createAccount()) });
  expect(await refusal(stranger)).toContain('refused the credentials');
  await cluster.worker('a', { cluster: credentialsFrom(account) });
});

test('a worker of another version, and a second server, are refused', async ({ world, cluster }) => {
  await world.serve();
  const dir = join(world.dir, 'old');
  mkdirSync(dir);
  const options = { address: { url: cluster.url }, name: 'old', slots: 1, dir, env: {}, providers: [], note() {} };
  const worker = await Worker.open({ ...options, version: '0.0.1' });
  await expect(worker.run()).rejects.toThrow(/this worker is 0\.0\.1\. Install the same version/);

  world.init();
  world.env.FLIGHTDECK_STATE_DIR = join(world.dir, 'second');
  expect(await refusal(world.launch())).toContain('Another Flightdeck server');
});

test('bad usage is refused with its cure', async ({ world, cluster }) => {
  expect(await refusal(cluster.spawnWorker('a', { slots: 0 }))).toContain('--slots is a number from 1 to 200');
  expect(await refusal(cluster.spawnWorker('a', { url: 'http://127.0.0.1' }))).toContain('must look like nats://');
  await cluster.worker('a');
  expect(await refusal(cluster.spawnWorker('a'))).toContain('Another worker uses');
  await cluster.kill();
  expect(await refusal(cluster.spawnWorker('b'))).toContain(`Could not use NATS at 127.0.0.1:${cluster.port}`);
  world.configure();
  expect(await refusal(world.start('worker'))).toContain('--nats');
});
