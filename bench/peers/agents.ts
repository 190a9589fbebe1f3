import path from 'node:path';
import { packageFolder } from './install.js';
import type { Reply } from './model.js';

export interface Agent {
  name: string;
  /** Node's arguments for one headless run, with its environment and the JSON files of its home folder. */
  launch(
    url: string,
    home: string,
  ): { args: string[]; env?: Record<string, string>; config?: Record<string, unknown> };
  read(file: string): Reply;
}

const TASK = 'fix the typo in a.txt';
const MODEL = 'mock-model';

export function tiller(...flags: string[]): Agent {
  const cli = path.join(import.meta.dirname, '../../dist/cli.js');
  return {
    name: 'Tiller',
    launch: (url) => ({
      args: [cli, 'run', '--base-url', url, '--model', MODEL, '--allow', 'write', ...flags, TASK],
      env: { TILLER_API_KEY: 'unused' },
    }),
    read: (file) => ({ tool: 'read_file', args: { path: file } }),
  };
}

export const pi: Agent = {
  name: 'pi',
  launch: (baseUrl) => ({
    args: [path.join(packageFolder('pi'), 'dist/bundle/cli.js'), '--model', `mock/${MODEL}`, '-p', TASK],
    env: { PI_OFFLINE: '1', PI_TELEMETRY: '0', PI_SKIP_VERSION_CHECK: '1' },
    config: {
      '.pi/agent/models.json': {
        providers: {
          mock: { baseUrl, api: 'openai-completions', apiKey: 'unused', models: [{ id: MODEL }] },
        },
      },
    },
  }),
  read: (file) => ({ tool: 'read', args: { path: file } }),
};

/** In act mode, with its full set of tools. */
export const cline: Agent = {
  name: 'Cline',
  launch(baseUrl) {
    const provider = 'openai-compatible';
    const settings = { provider, apiKey: 'unused', model: MODEL, baseUrl };
    return {
      args: [
        path.join(packageFolder('Cline'), 'bin/cline'),
        '-P',
        provider,
        '--act',
        '--auto-approve',
        'true',
        TASK,
      ],
      env: { CLINE_NO_AUTO_UPDATE: '1', CLINE_TELEMETRY_DISABLED: '1' },
      config: {
        '.cline/data/settings/global-settings.json': { telemetryOptOut: true, autoUpdateEnabled: false },
        '.cline/data/settings/providers.json': {
          version: 1,
          lastUsedProvider: provider,
          modes: {},
          providers: { [provider]: { settings, updatedAt: new Date().toISOString(), tokenSource: 'manual' } },
        },
      },
    };
  },
  read: (file) => ({ tool: 'read_files', args: { files: [{ path: file }] } }),
};

export const continueCli: Agent = {
  name: 'Continue',
  launch(apiBase, home) {
    const file = '.continue/config.yaml';
    const model = {
      name: 'mock',
      provider: 'openai',
      model: MODEL,
      apiBase,
      apiKey: 'unused',
      capabilities: ['tool_use'],
    };
    return {
      args: [
        path.join(packageFolder('Continue'), 'dist/cn.js'),
        '--config',
        path.join(home, file),
        '--auto',
        '-p',
        TASK,
      ],
      env: {
        CONTINUE_METRICS_ENABLED: '0',
        CONTINUE_CLI_ENABLE_TELEMETRY: '0',
        CONTINUE_CLI_AUTO_UPDATED: 'true',
      },
      config: {
        [file]: { name: 'bench', version: '1.0.0', schema: 'v1', models: [model] },
        '.continue/index/globalContext.json': { autoUpdateCli: false },
      },
    };
  },
  read: (filepath) => ({ tool: 'Read', args: { filepath } }),
};

/** Sends the steps of a recorded run again, through the `openai` package and nothing else. */
export function bareLoop(lastBody: unknown): Agent {
  const recording = 'last-body.json';
  return {
    ...tiller(),
    name: 'bare',
    launch: (url, home) => ({
      args: [path.join(import.meta.dirname, 'bare-loop.mjs'), url, path.join(home, recording)],
      config: { [recording]: lastBody },
    }),
  };
}
