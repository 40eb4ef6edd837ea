const reference = document.getElementById("reference");
SwaggerUIBundle({ domNode: reference, url: reference.dataset.document, validatorUrl: null });
