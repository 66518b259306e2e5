ENV FAULT=sometimes
