document.body.textContent = 'Tiller';
