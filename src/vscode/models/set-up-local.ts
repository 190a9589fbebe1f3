import * as vscode from 'vscode';
import { createModel } from '../../models/create-model.js';
import { findLlamaServer, llamaInstaller } from '../../models/local/install.js';
import { ensureLlamaServer, localProfile, stopLlamaServer } from '../../models/local/llama-server.js';
import { downloadWeights, LOCAL_MODELS, type LocalModel } from '../../models/local/weights.js';
import { inspectLoaded } from '../../models/setup/loaded-model.js';
import { formatSize } from '../../workspace/file-errors.js';
import type { Host } from '../../workspace/host.js';
import { checked, type Outcome } from './check.js';
import { withProgress } from '../progress.js';
import { askPick, given } from './prompts.js';

const { t } = vscode.l10n;

export async function setUpLocalModel(host: Host): Promise<Outcome> {
  const choice = await askWeights();
  if (!findLlamaServer(host)) await offerInstall(host);
  const file = typeof choice === 'string' ? choice : await downloadWithProgress(choice, host);
  const profile = await localProfile(file, host, new AbortController().signal);
  try {
    const { contextWindow = profile.contextWindow } = await withProgress(
      t('Starting {0}…', profile.name),
      async (signal) => {
        await ensureLlamaServer(profile, host, signal);
        return inspectLoaded({ ...profile, host }, profile.model, signal);
      },
    );
    return { profile: await checked({ ...profile, contextWindow }, (tried) => createModel(tried, host, '')) };
  } catch (error) {
    await stopLlamaServer(profile, host);
    throw error;
  }
}

/** A model to download, or the path of a file. */
async function askWeights(): Promise<LocalModel | string> {
  const { model } = await askPick<vscode.QuickPickItem & { model?: LocalModel }>({
    placeholder: t('Which model should run on this machine?'),
    items: [
      ...LOCAL_MODELS.map((each) => ({
        label: each.name,
        description: t('{0} GB to download, {1} GB of memory', each.gigabytes, each.memory),
        model: each,
      })),
      { label: t('A GGUF file that I have…') },
    ],
  });
  return model ?? given((await vscode.window.showOpenDialog({ filters: { GGUF: ['gguf'] } }))?.[0]).fsPath;
}

async function offerInstall(host: Host): Promise<void> {
  const { source, install } = llamaInstaller(host);
  given(
    await vscode.window.showInformationMessage(
      t('Install llama.cpp from {0}?', source),
      { modal: true, detail: t('Its llama-server runs the model, and is not on {0} yet.', host.machine) },
      t('Install'),
    ),
  );
  await withProgress(t('Installing llama.cpp…'), install);
}

function downloadWithProgress(model: LocalModel, host: Host): Promise<string> {
  return withProgress(t('Downloading {0}', model.name), (signal, report) =>
    downloadWeights(model, host, {
      signal,
      onProgress({ received, total = model.gigabytes * 1e9 }) {
        const percent = Math.floor((received / total) * 1000) / 10;
        report(percent, t('{0} of {1}', formatSize(received), formatSize(total)));
      },
    }),
  );
}
