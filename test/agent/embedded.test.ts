import { randomBytes } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { download, locate, SMALL_MODEL } from '../../src/model/download.js';
import { buildsFor, findRuntime } from '../../src/model/runtime.js';
import { scratch } from '../support/git.js';
import { sha256Of, startHub } from '../support/hub.js';
import { createCheckout, shadowing } from '../support/repo.js';

const { GGUF_FILE } = process.env;

test.for([
  ['linux', 'x64', 'false', ['linux-x64']],
  ['linux', 'x64', 'cuda', ['linux-x64', 'linux-x64-cuda', 'linux-x64-cuda-ext']],
  ['linux', 'x64', 'vulkan', ['linux-x64', 'linux-x64-vulkan']],
  ['linux', 'arm64', 'vulkan', ['linux-arm64']],
  ['darwin', 'arm64', 'metal', ['mac-arm64-metal']],
  ['darwin', 'x64', 'vulkan', ['mac-x64']],
])('%s on %s with the GPU %s gets only its own builds', ([platform, arch, gpu, builds]) => {
  expect(buildsFor(platform, arch, gpu)).toEqual(builds.map((name) => `@node-llama-cpp/${name}`));
});

test.runIf(GGUF_FILE)(
  'a night installs the runtime and runs a GGUF file; its downloader resumes and checks',
  async () => {
    const repo = createCheckout({ 'a.js': shadowing }, { model: { file: GGUF_FILE } });
    const models = path.join(repo.home, 'models');
    const wasThere = findRuntime(models) !== undefined;
    const night = await repo.runNight();
    expect(night.model.promptTokens, night.notes.join()).toBeGreaterThan(50);
    expect(fs.readFileSync(`${night.reportFolder}/audit.jsonl`, 'utf8')).toContain('"event":"tool","caller":"model"');
    expect(night.notes.join().includes(`was installed into ${models}`)).toBe(!wasThere);

    const content = randomBytes(40e6);
    const model = { ...SMALL_MODEL, sha256: sha256Of(content) };
    const file = path.join(scratch(), model.file);
    const fetchFrom = async ({ site }, onProgress = () => undefined) => {
      const url = await locate(model, { HF_ENDPOINT: site });
      await download({ url, runtime: findRuntime(models), file, sha256: model.sha256 }, onProgress);
    };
    await expect(fetchFrom(await startHub('damaged', model.sha256))).rejects.toThrow('its checksum is wrong');
    expect(fs.readdirSync(path.dirname(file))).toEqual([]);

    const hub = Object.assign(await startHub(content), { stopsAt: 30e6 });
    const seen = [];
    const interruptOnceStuck = (bytes) => {
      if (seen.push(bytes) > 4 && bytes > 0 && bytes === seen.at(-5)) throw new Error('interrupted');
    };
    await expect(fetchFrom(hub, interruptOnceStuck)).rejects.toThrow('interrupted');
    expect(fs.existsSync(file)).toBe(false);

    // The hub's stand-in answers as a proxy too, and nothing else leads to this name.
    Object.assign(hub, { stopsAt: Infinity, requests: [] });
    onTestFinished(() => vi.unstubAllEnvs());
    vi.stubEnv('http_proxy', hub.site);
    await fetchFrom({ site: 'http://hub.invalid' });
    expect(Math.min(...hub.requests.map(({ first = Infinity }) => first))).toBeGreaterThan(10e6);
    expect([fs.readdirSync(path.dirname(file)), sha256Of(fs.readFileSync(file))]).toEqual([[model.file], model.sha256]);
  },
);
