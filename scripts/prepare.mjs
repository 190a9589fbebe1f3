// npm runs this before it packs Tiller or installs it from git.
import { installDependencies } from './lib/dependencies.mjs';

// For a global install from git, npm leaves out the packages that the build needs.
await installDependencies();
await import('../esbuild.mjs');
