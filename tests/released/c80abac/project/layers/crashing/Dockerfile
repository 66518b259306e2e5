ENV FAULT=always
