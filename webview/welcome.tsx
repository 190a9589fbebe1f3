import type { JSX } from 'preact';
import { Button, Icon, LinkButton } from './controls.js';
import { t } from './l10n.js';
import { usePage } from './state/page.js';

/** An empty chat: model set-up the first time, then ideas to start from. */
export function Welcome(): JSX.Element {
  const page = usePage();
  const setup = page.setup.value;
  return (
    <div class="welcome fill">
      <svg class="logo" viewBox="0 0 24 24" aria-hidden="true">
        <path d="M11 2.75v13.5M11 4 4 13.25h7M13.75 5.5c3 2 4.75 4.6 5.25 7.75h-5.25zM2.75 16.25h18.5c-.9 3-3 5-6 5H8c-2.6 0-4.5-2-5.25-5z" />
      </svg>
      {setup?.models.length === 0 ? <ModelSetUp presets={setup.presets} /> : <Ideas />}
      {setup?.hasFolder === false && (
        <p class="muted">
          {t('No folder is open, so Tiller has no files to work on.')}{' '}
          <LinkButton onClick={() => page.act('openFolder', {})}>{t('Open a folder')}</LinkButton>
        </p>
      )}
    </div>
  );
}

function ModelSetUp({ presets }: { presets: { id: string; label: string }[] }): JSX.Element {
  const page = usePage();
  return (
    <>
      <h2>{t('Welcome to Tiller')}</h2>
      <p class="muted">
        {t(
          'Choose the model to work with: a provider, a server of your own, or one that runs on this machine with no account.',
        )}
      </p>
      <Button onClick={() => page.act('setUpModel', {})}>{t('Set up a model')}</Button>
      <ul class="presets" aria-label={t('Providers')}>
        {presets.map(({ id, label }) => (
          <li key={id}>
            <button type="button" class="idea" onClick={() => page.act('setUpModel', { preset: id })}>
              {label}
            </button>
          </li>
        ))}
      </ul>
    </>
  );
}

function Ideas(): JSX.Element {
  const { draft } = usePage();
  const ideas = [
    ['code', t('Explain how this project is organised')],
    ['beaker', t('Run the tests and fix what fails')],
    ['graph', t('Find the data files here and chart one')],
    ['book', t('Find recent papers on a topic')],
  ] as const;
  return (
    <>
      <h2>{t('What shall we work on?')}</h2>
      <p class="muted">
        {t('Code, data, documents, databases or literature. You review edits and approve commands.')}
      </p>
      <ul class="stack ideas">
        {ideas.map(([icon, text]) => (
          <li key={icon}>
            <button type="button" class="idea line" onClick={() => draft.add(text)}>
              <Icon name={icon} />
              {text}
            </button>
          </li>
        ))}
      </ul>
    </>
  );
}
